"""Okabe and Ito's palette, then three of Paul Tol's: both are made for colour-blind readers."""

_OKABE_ITO = ("#0072B2", "#E69F00", "#009E73", "#CC79A7", "#56B4E9", "#D55E00", "#F0E442")
COLOURS = (*_OKABE_ITO, "#332288", "#882255", "#999933")
