// A small program that uses the standard library. Compiling it is the job.
#include <algorithm>
#include <iostream>
#include <map>
#include <string>
#include <vector>

int main() // NOLINT(bugprone-exception-escape)
{
    std::map<std::string, int> counts;
    for (std::string word; std::cin >> word;)
        counts[word]++;
    std::vector<std::pair<std::string, int>> rows(counts.begin(), counts.end());
    std::sort(rows.begin(), rows.end(), [](auto &a, auto &b) { return a.second > b.second; });
    for (const auto &[word, count] : rows)
        std::cout << count << ' ' << word << '\n';
}
