#include "torture/options.hpp"

#include "support/deployment.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <charconv>
#include <sstream>
#include <stdexcept>

namespace kvlease::torture {
namespace {

template <class Number>
Number positive(const std::string& flag, const std::string& text) {
    Number number = 0;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
    if (error != std::errc{} || end != text.data() + text.size() || number <= 0)
        throw std::invalid_argument{flag + " needs a whole number above 0"};
    return number;
}

std::string oneOf(const std::vector<std::string>& known, const std::string& flag, const std::string& word) {
    if (std::ranges::find(known, word) != known.end()) return word;
    throw std::invalid_argument{fmt::format("{} takes {}, not '{}'", flag, fmt::join(known, ", "), word)};
}

std::vector<std::string> listOf(const std::string& flag, const std::string& text) {
    std::vector<std::string> words;
    std::istringstream list{text};
    for (std::string word; std::getline(list, word, ',');) words.push_back(word);
    if (words.empty()) throw std::invalid_argument{flag + " needs a value"};
    return words;
}

void set(Options& options, const std::string& flag, const std::string& value) {
    if (flag == "--seed") {
        options.seed = positive<std::uint64_t>(flag, value);
    } else if (flag == "--seconds") {
        options.seconds = positive<int>(flag, value);
    } else if (flag == "--rest") {
        options.rest = positive<int>(flag, value);
    } else if (flag == "--topology") {
        options.topologies = {oneOf(test::topologies(), flag, value)};
    } else if (flag == "--clients") {
        options.clients = listOf(flag, value);
        for (const std::string& client : options.clients) oneOf({"blocking", "async", "java"}, flag, client);
    } else if (flag == "--faults") {
        options.faults = listOf(flag, value);
    } else if (flag == "--without") {
        options.without = oneOf({"replica-wait", "resend-check", "local-deadline"}, flag, value);
    } else if (flag == "--history" || flag == "--check") {
        options.history = value;
        options.onlyChecks = flag == "--check";
    } else {
        throw std::invalid_argument{"unknown option " + flag};
    }
}

}  // namespace

Options parseOptions(std::span<char*> arguments) {
    Options options{.topologies = test::topologies()};
    for (std::size_t at = 0; at < arguments.size(); ++at) {
        const std::string flag = arguments[at];
        if (flag == "--soak") {
            options.isSoak = true;
        } else {
            set(options, flag, ++at < arguments.size() ? arguments[at] : "");
        }
    }
    if (options.history.empty()) throw std::invalid_argument{"--history or --check must name a directory"};
    return options;
}

}  // namespace kvlease::torture
