// Loads a file into a string, cuts it into parts, and gathers those in a vector, last part first.
#include <filesystem>
#include <fstream>
#include <iostream>
#include <string>
#include <vector>

int main() // NOLINT(bugprone-exception-escape)
{
    std::string text(std::filesystem::file_size("text"), '\0');
    std::ifstream("text", std::ios::binary).read(text.data(), std::streamsize(text.size()));

    std::vector<std::string> parts;
    for (size_t at = 0, step = text.size() / 4 + 1; at < text.size(); at += step)
        parts.push_back(text.substr(at, step));
    std::vector<char> gathered;
    for (auto part = parts.rbegin(); part != parts.rend(); ++part)
        gathered.insert(gathered.end(), part->begin(), part->end());
    std::cout << gathered.size() << ' ' << gathered[gathered.size() / 3] << '\n';
}
