# Whole programs, bare and under `smartcopy run`. `run.py --help` has the settings.
EXTRA_DIST += bench/programs

.PHONY: bench-programs
bench-programs: all
	@python3 $(srcdir)/bench/programs/run.py smartcopy '$(ROWS)'
