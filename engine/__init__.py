"""All of Reverie's behaviour and all MongoDB access."""

import os

# Read when NumPy is imported. On matrices as small as recall's, BLAS's threads only spin.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
