"""The tactics for any size. Once blocks are cut apart, the finite ones do most of the work."""
