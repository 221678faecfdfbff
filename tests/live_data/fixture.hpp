#pragma once

#include "live/fixture.hpp"

#include <algorithm>
#include <cstdint>
#include <limits>
#include <ranges>
#include <string>
#include <vector>

namespace kvlease::test {

using Texts = std::vector<std::string>;
using Numbers = std::vector<std::int64_t>;

inline constexpr std::int64_t mostLong = std::numeric_limits<std::int64_t>::max();
inline constexpr std::int64_t leastLong = std::numeric_limits<std::int64_t>::min();
inline constexpr double infinity = std::numeric_limits<double>::infinity();

/// What Kryo5 makes of "hello".
inline const std::string kryoHello = "\x03hell\xef";

#define EXPECT_FAILS(code, call, cause) EXPECT_TRUE(failsWith(errc::code, [&] { static_cast<void>(call); }, cause))

template <class Range>
[[nodiscard]] auto collect(Range&& range) {
    std::vector<std::ranges::range_value_t<Range>> items;
    // NOLINTNEXTLINE(performance-inefficient-vector-operation): most ranges here have no size
    for (auto&& item : range) items.push_back(item);
    return items;
}

template <class Range>
[[nodiscard]] auto sorted(Range&& range) {
    auto items = collect(range);
    std::ranges::sort(items);
    return items;
}

/// Adds a client to a fixture, and deletes the data that a test leaves.
template <class Fixture>
class WithData : public Fixture {
protected:
    void TearDown() override {
        for (RedisServer* master : this->deployment().masters()) master->admin().run({"FLUSHALL"});
        Fixture::TearDown();
    }

    [[nodiscard]] Client& client() {
        if (client_ == nullptr) client_ = &this->connect(this->defaults());
        return *client_;
    }

    /// Runs a command whose second word is its key.
    Texts raw(const Command& command) { return this->redis(command.at(1)).run(command); }
    [[nodiscard]] Texts setAsideFrom(const std::string& name) {
        return raw({"LRANGE", "{" + name + "}:undecodable", "0", "-1"});
    }

private:
    Client* client_ = nullptr;
};

using DataContract = WithData<ContractTest>;
using DataOnOneServer = WithData<SingleServerTest>;

}  // namespace kvlease::test
