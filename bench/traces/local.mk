# The copies of real programs, in their order. The head of run.sh has the settings.
EXTRA_DIST += bench/traces
CLEANFILES += bench/traces/*.trace $(addprefix bench/traces/,race record.so text numbers)

.PHONY: bench-traces
bench-traces: all
	@CC='$(CC)' bash $(srcdir)/bench/traces/run.sh . $(PEERS)
