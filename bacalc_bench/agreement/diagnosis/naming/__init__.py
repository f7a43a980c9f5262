"""Setting a formula that was read back beside the reference's, and naming each difference."""
