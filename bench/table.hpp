// A Markdown table with a race in each row.
#ifndef BENCH_TABLE_HPP
#define BENCH_TABLE_HPP

extern "C" {
#include "cli/race/timing.h"
}

#include <algorithm>
#include <cmath>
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
    // The usual turn is long beside waking a thread.
    Table(const char *heading, const char *unit, double turn_seconds = 4e-3)
        : heading(heading), unit(unit), turn_seconds(turn_seconds)
    {
    }

    // The arena comes first. `scale` turns the seconds of a repeat into the table's unit.
    void race_row(const std::string &name, std::vector<Entry> entries, size_t rounds, double scale)
    {
        if (!rows++)
            print_head(entries);
        peers.resize(entries.size() - 1);
        std::vector<contestant> contestants(entries.size());
        for (size_t i = 0; i < entries.size(); i++) {
            contestants[i].job = &entries[i];
            contestants[i].run = [](void *entry, size_t n) { static_cast<Entry *>(entry)->run(n); };
            entries[i].run(1); // each starts with whatever it keeps between lives
        }
        take_turns(contestants.data(), contestants.size(), rounds, turn_seconds);
        printf("| %-22s | %10.2f |", name.c_str(),
               contestant_seconds(&contestants[0]).median * scale);
        for (size_t i = 0; i < peers.size(); i++) {
            const double speedup = contestant_speedup(&contestants[0], &contestants[i + 1]).median;
            peers[i] = {peers[i].logs + std::log(speedup), std::min(peers[i].worst, speedup)};
            printf(" %7.2f× |", speedup);
        }
        putchar('\n');
    }

    void summarise() const
    {
        printf("| %-22s | %10s |", "geomean", "");
        for (const Speedups &peer : peers)
            printf(" %7.2f× |", std::exp(peer.logs / static_cast<double>(rows)));
        printf("\n| %-22s | %10s |", "worst", "");
        for (const Speedups &peer : peers)
            printf(" %7.2f× |", peer.worst);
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

    struct Speedups {
        double logs = 0, worst = INFINITY;
    };

    const char *heading, *unit;
    double turn_seconds;
    std::vector<Speedups> peers;
    size_t rows = 0;
};

#endif
