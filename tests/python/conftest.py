import gc

# An export makes millions of objects, and few of them are in cycles.
gc.set_threshold(200_000, 20, 20)
