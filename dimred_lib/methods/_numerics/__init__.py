"""Private numerical routines: input validation, blockwise products and solvers."""
