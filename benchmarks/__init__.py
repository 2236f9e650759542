"""CPU time of quantlib beside its peers. Run `make bench`."""
