// A Markdown table with a race in each row.
#ifndef BENCH_TABLE_HPP
#define BENCH_TABLE_HPP

extern "C" {
#include "cli/race/timing.h"
}

#include <cstdio>
#include <functional>
#include <string>
#include <vector>

struct Entry {
    const char *name;
    std::function<void(size_t repeats)> run;
};

class Table
{
  public:
    Table(const char *heading, const char *unit) : heading(heading), unit(unit)
    {
    }

    // The arena comes first. `scale` turns the seconds of a repeat into the table's unit.
    void race_row(const std::string &name, std::vector<Entry> entries, size_t rounds, double scale)
    {
        constexpr double TURN_SECONDS = 4e-3; // long beside waking a thread
        if (!rows++)
            print_head(entries);
        std::vector<contestant> contestants(entries.size());
        for (size_t i = 0; i < entries.size(); i++) {
            contestants[i].job = &entries[i];
            contestants[i].run = [](void *entry, size_t n) { static_cast<Entry *>(entry)->run(n); };
            entries[i].run(1); // each starts with whatever it keeps between lives
        }
        take_turns(contestants.data(), contestants.size(), rounds, TURN_SECONDS);
        printf("| %-22s | %10.2f |", name.c_str(),
               contestant_seconds(&contestants[0]).median * scale);
        for (size_t i = 1; i < entries.size(); i++)
            printf(" %7.2f× |", contestant_speedup(&contestants[0], &contestants[i]).median);
        putchar('\n');
    }

  private:
    void print_head(const std::vector<Entry> &entries) const
    {
        printf("| %-22s | %10s |", heading, unit);
        for (size_t i = 1; i < entries.size(); i++)
            printf(" %8s |", entries[i].name);
        printf("\n|---|");
        for (size_t i = 0; i < entries.size(); i++)
            printf("--:|");
        putchar('\n');
    }

    const char *heading, *unit;
    size_t rows = 0;
};

#endif
