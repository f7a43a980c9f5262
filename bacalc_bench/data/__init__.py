"""From files and public cohorts to the matrix that the methods see."""
