#pragma once

#include <chrono>
#include <cstdint>
#include <random>
#include <thread>

namespace kvlease::torture {

class Dice {
public:
    explicit Dice(std::uint64_t seed) : engine_{seed} {}

    /// Both ends included.
    [[nodiscard]] int between(int least, int most) { return std::uniform_int_distribution{least, most}(engine_); }
    [[nodiscard]] bool oneIn(int chances) { return between(1, chances) == 1; }
    [[nodiscard]] std::size_t indexBelow(std::size_t size) { return engine_() % size; }
    [[nodiscard]] std::chrono::milliseconds millis(int least, int most) {
        return std::chrono::milliseconds{between(least, most)};
    }
    template <class Items>
    [[nodiscard]] auto pick(const Items& items) {
        return items.at(indexBelow(items.size()));
    }
    void sleep(int leastMillis, int mostMillis) { std::this_thread::sleep_for(millis(leastMillis, mostMillis)); }

private:
    std::mt19937_64 engine_;
};

}  // namespace kvlease::torture
