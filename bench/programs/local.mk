# Whole programs, bare and under `smartcopy run`. The head of run.sh has the settings.
EXTRA_DIST += bench/programs

.PHONY: bench-programs
bench-programs: all
	@bash $(srcdir)/bench/programs/run.sh smartcopy '$(ROWS)'
