#include "torture/history.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <sstream>
#include <stdexcept>
#include <string_view>

namespace kvlease::torture {
namespace {

constexpr std::array<std::string_view, 8> verbNames{"write", "read",  "lease", "add",
                                                    "count", "await", "spend", "other"};
constexpr std::array<std::string_view, 5> resultNames{"pending", "ok", "no", "failed", "unknown"};

template <class Value>
Value next(std::istream& words) {
    Value value{};
    if (!(words >> value)) throw std::runtime_error{"a word is missing or malformed"};
    return value;
}

template <class Enum, std::size_t Size>
Enum named(const std::array<std::string_view, Size>& names, const std::string& word) {
    const auto index = static_cast<std::size_t>(std::ranges::find(names, word) - names.begin());
    if (index == Size) throw std::runtime_error{"unknown word " + word};
    return static_cast<Enum>(index);
}

void readDriverLine(History& history, Millis time, const std::string& event, std::istream& words) {
    if (event == "fault") {
        const int id = next<int>(words);
        history.faults[id] = {next<std::string>(words), next<std::string>(words), time};
    } else if (event == "healed") {
        history.faults.at(next<int>(words)).healed = time;
    } else if (event == "loss") {
        const int id = next<int>(words);
        std::vector<Loss>& losses = history.lossesByObject[next<std::string>(words)];
        losses.push_back({id, next<Millis>(words), next<Millis>(words), time, next<bool>(words)});
    } else if (event == "killed") {
        history.killedAt[next<std::string>(words)] = time;
    } else if (event == "calm") {
        history.calm = time;
    } else if (event == "usage") {
        std::vector<Usage>& samples = history.usageByWorker[next<std::string>(words)];
        samples.push_back({next<std::int64_t>(words), next<std::int64_t>(words), next<std::int64_t>(words)});
    } else if (event == "trouble") {
        std::getline(words >> std::ws, history.troubles.emplace_back());
    } else {
        throw std::runtime_error{"unknown word " + event};
    }
}

void readWorkerLine(Call& call, Millis time, const std::string& event, std::istream& words) {
    if (event == "call") {
        call.asked = time;
        call.verb = named<Verb>(verbNames, next<std::string>(words));
        call.object = next<std::string>(words);
        call.amount = next<std::int64_t>(words);
    } else if (event == "valid") {
        call.lastValid = time;
    } else if (event == "lost") {
        call.lostAt = time;
    } else {
        call.returned = time;
        call.result = named<Result>(resultNames, event);
        call.value = next<std::int64_t>(words);
        ++call.completions;
    }
}

}  // namespace

std::string Call::describe() const {
    return fmt::format("{} call {} ({} {} {}, asked {:.1f}, {} {:.1f})", worker, id,
                       verbNames.at(static_cast<std::size_t>(verb)), object, amount, asked,
                       resultNames.at(static_cast<std::size_t>(result)), returned);
}

void History::read(const std::string& process, std::istream& lines) {
    std::map<std::int64_t, Call> callsById;
    for (std::string line; std::getline(lines, line);) {
        std::istringstream words{line};
        if ((words >> std::ws).eof()) continue;
        try {
            const auto time = next<Millis>(words);
            const auto event = next<std::string>(words);
            if (process == "driver") {
                readDriverLine(*this, time, event, words);
                continue;
            }
            const auto id = next<std::int64_t>(words);
            if (event == "call") callsById[id] = {.worker = process, .id = id};
            readWorkerLine(callsById.at(id), time, event, words);
        } catch (const std::exception& error) {
            if (lines.eof() && process != "driver") break;  // a kill has cut the last line short
            throw std::runtime_error{fmt::format("{}: \"{}\": {}", process, line, error.what())};
        }
    }
    for (auto& [id, call] : callsById) calls.push_back(std::move(call));
}

}  // namespace kvlease::torture
