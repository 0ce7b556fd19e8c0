"""The labeller's centres and their names, which are kept on disk through every change."""

from hashlib import sha256
from pathlib import Path

import numpy as np

from kmeans_lib.errors import InputError
from kmeans_lib.files import digit_files
from kmeans_lib.files.digit_files import MAX_PROTOTYPES, MEANS, PIXELS, PROTOTYPES

STORE = ".labeller.npz"
FILES = {"best": MEANS, "keep": PROTOTYPES}  # each tick, and the file that it puts a centre in
UNNAMED = -1
CENTRE = [("image", "f4", PIXELS), ("origin", "U40"), ("digit", "i1"), ("best", "?"), ("keep", "?")]


class Pool:
    """Centres are only ever added, so a centre's index names it for good."""

    def __init__(self, folder: Path) -> None:
        self.folder, self.centres, self._stored = folder, np.empty(0, CENTRE), ""
        # Digests of each file and of its ticked centres, when it was last loaded or saved.
        self.agreed = {tick: ["", ""] for tick in FILES}

    def recall(self) -> None:
        """Take up what an earlier labeller, or one in another notebook, has stored."""
        if (digest := self._digest(STORE)) not in (self._stored, ""):
            self._stored = digest
            try:
                with np.load(self.folder / STORE) as stored:
                    self.agreed = {tick: list(stored.get(tick, ["", ""])) for tick in FILES}
                    self.centres = stored["centres"].astype(CENTRE)
            except Exception:  # a damaged archive fails in many ways
                raise InputError(f"{STORE} is damaged, so unsaved names are gone.") from None

    def store(self) -> None:
        draft = self.folder / f".draft{STORE}"
        np.savez(draft, centres=self.centres, best=self.agreed["best"], keep=self.agreed["keep"])
        draft.replace(self.folder / STORE)
        self._stored = self._digest(STORE)

    def add(self, images: np.ndarray, origin: str) -> None:
        rows = [(image, origin, UNNAMED, False, False) for image in images]
        self.centres = np.concatenate([self.centres, np.array(rows, CENTRE)])

    def name(self, index: int, digit: int) -> None:
        """Naming a centre keeps it, and makes it its digit's best if that has none."""
        if digit != (centre := self.centres[index])["digit"]:
            first = digit in self.missing()
            centre["digit"], centre["keep"], centre["best"] = digit, digit != UNNAMED, first

    def tick(self, indices: list[int], tick: str, on: bool) -> None:
        digits = self.centres["digit"]
        if tick == "best" and on:
            self.centres["best"][np.isin(digits, digits[indices])] = False
        self.centres[tick][indices] = on & (digits[indices] != UNNAMED)

    def missing(self) -> list[int]:
        return sorted(set(range(10)) - set(self.chosen("best")["digit"].tolist()))

    def chosen(self, tick: str) -> np.ndarray:
        """The ticked centres, in the order of their digits."""
        ticked = self.centres[self.centres[tick]]
        return ticked[ticked["digit"].argsort(kind="stable")]

    def digests(self, tick: str) -> list[str]:
        chosen = self.chosen(tick)
        ticked = sha256(chosen["image"].tobytes() + chosen["digit"].tobytes()).hexdigest()
        return [self._digest(FILES[tick]), ticked]

    def status(self, tick: str) -> str:
        """Its file is "absent", "foreign" (changed elsewhere), "behind" the ticks, or "saved"."""
        (file, ticked), (file_then, ticked_then) = self.digests(tick), self.agreed[tick]
        if not file or file != file_then:
            return "foreign" if file else "absent"
        return "saved" if ticked == ticked_then else "behind"

    def load(self, tick: str) -> None:
        """Tick just the centres that the file holds, adding those that are new."""
        if tick == "best":
            images, digits = digit_files.load_means(self.folder / MEANS), np.arange(10)
        else:
            images, digits = digit_files.load_prototypes(self.folder / PROTOTYPES)
        self.centres[tick] = False
        for image, digit in zip(images, digits, strict=True):
            alike = abs(self.centres["image"] - image).max(axis=1) < 1e-5
            if not len(same := np.flatnonzero(alike & (self.centres["digit"] == digit))):
                self.add(image[None], f"from {FILES[tick]}")
            index = same[0] if len(same) else -1
            self.centres["digit"][index], self.centres[tick][index] = digit, True
        self.agreed[tick] = self.digests(tick)

    def save(self, tick: str, replace: bool = False) -> None:
        name, chosen = FILES[tick], self.chosen(tick)
        if tick == "best" and (missing := ", ".join(map(str, self.missing()))):
            raise InputError(f"Not saved: there is no best centre for {missing}. Add another run?")
        if not 1 <= len(chosen) <= MAX_PROTOTYPES:
            raise InputError(f"Not saved: keep 1 to {MAX_PROTOTYPES} centres, not {len(chosen)}.")
        if self.status(tick) == "foreign" and not replace:
            raise InputError(f"Not saved: {name} was changed elsewhere. Load it, or replace it.")
        if tick == "best":
            digit_files.save_means(chosen["image"], self.folder / name)
        else:
            digit_files.save_prototypes(chosen["image"], chosen["digit"], self.folder / name)
        self.agreed[tick] = self.digests(tick)

    def _digest(self, name: str) -> str:
        path = self.folder / name
        return sha256(path.read_bytes()).hexdigest() if path.is_file() else ""
