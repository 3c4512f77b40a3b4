"""Where work runs, and where its results are kept."""

# More threads would fight over the cores, and make the last digits depend on --jobs.
ONE_THREAD = dict.fromkeys(
    ["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"], "1"
)
