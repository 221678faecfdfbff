// Looking up in, loading and iterating over a collection of any size.

#include "operations/benchmarks.hpp"
#include "operations/drivers.hpp"

#include <kvlease/kvlease.hpp>

#include <algorithm>
#include <cstdint>
#include <string>
#include <utility>
#include <vector>

namespace kvlease::bench {
namespace {

/// Elements in each request of a load, and in each page of an iteration.
constexpr std::size_t batchSize = 1000;

/// 16 bytes that are no number, which Redis would store specially.
std::string element(std::size_t index) { return 'e' + std::to_string(100'000'000'000'000 + index); }

struct SizedMap {
    explicit SizedMap(const Caller& caller) : object{caller.client.getMap<std::string, std::string>(caller.name())} {}

    using Item = std::pair<std::string, std::string>;
    static Item item(std::size_t index) { return {element(index), element(index)}; }
    void add(const std::vector<Item>& items) const { object.putAll(items); }
    [[nodiscard]] bool has(std::size_t index) const { return object.get(element(index)) == element(index); }
    [[nodiscard]] auto pages() const { return object.values("*", batchSize); }

    RMap<std::string, std::string> object;
};

struct SizedSet {
    explicit SizedSet(const Caller& caller) : object{caller.client.getSet<std::string>(caller.name())} {}

    using Item = std::string;
    static Item item(std::size_t index) { return element(index); }
    void add(const std::vector<Item>& items) const { object.addAll(items); }
    [[nodiscard]] bool has(std::size_t index) const { return object.contains(element(index)); }
    [[nodiscard]] auto pages() const { return object.values("*", batchSize); }

    RSet<std::string> object;
};

struct SizedList {
    explicit SizedList(const Caller& caller) : object{caller.client.getList<std::string>(caller.name())} {}

    using Item = std::string;
    static Item item(std::size_t index) { return element(index); }
    void add(const std::vector<Item>& items) const { object.addAll(items); }
    [[nodiscard]] bool has(std::size_t index) const {
        return object.get(static_cast<std::int64_t>(index)) == element(index);
    }
    [[nodiscard]] auto pages() const { return object.values(batchSize); }

    RList<std::string> object;
};

struct SizedSortedSet {
    explicit SizedSortedSet(const Caller& caller)
        : object{caller.client.getScoredSortedSet<std::string>(caller.name())} {}

    using Item = ScoredEntry<std::string>;
    static Item item(std::size_t index) { return {element(index), static_cast<double>(index)}; }
    void add(const std::vector<Item>& items) const { object.addAll(items); }
    [[nodiscard]] bool has(std::size_t index) const {
        return object.getScore(element(index)) == static_cast<double>(index);
    }
    [[nodiscard]] auto pages() const { return object.values(batchSize); }

    RScoredSortedSet<std::string> object;
};

template <class Sized>
void load(const Sized& sized, std::size_t count) {
    sized.object.unlink();
    std::vector<typename Sized::Item> batch;
    for (std::size_t first = 0; first < count; first += batchSize) {
        batch.clear();
        for (std::size_t index = first; index < std::min(first + batchSize, count); ++index) {
            batch.push_back(Sized::item(index));
        }
        sized.add(batch);
    }
    require(std::cmp_equal(sized.object.size(), count), "a load left the wrong size");
}

template <class Sized>
Sized loaded(const Caller& caller) {
    const Sized sized{caller};
    if (std::cmp_not_equal(sized.object.size(), caller.run.shape.elements)) load(sized, caller.run.shape.elements);
    return sized;
}

template <class Sized>
Cycle lookingUp(const Caller& caller) {
    return {{[sized = loaded<Sized>(caller), indices = Scatter{caller}]() mutable {
        require(sized.has(indices.next()), "an element is missing");
    }}};
}

template <class Sized>
Cycle loading(const Caller& caller) {
    return {{[sized = Sized{caller}, count = caller.run.shape.elements] { load(sized, count); }}};
}

template <class Sized>
Cycle iterating(const Caller& caller) {
    return {{[sized = loaded<Sized>(caller), count = caller.run.shape.elements] {
        std::size_t bytes = 0;
        for (const std::string& value : sized.pages()) bytes += value.size();
        require(bytes == count * element(0).size(), "an iteration missed or repeated elements");
    }}};
}

template <class Sized>
void addSized(Suite& suite, const std::string& name) {
    suite.addOperation(name + "Lookup", repeating(lookingUp<Sized>));
    suite.addOperation(name + "Load", repeating(loading<Sized>));
    suite.addOperation(name + "Iterate", repeating(iterating<Sized>));
}

}  // namespace

void addSizes(Suite& suite) {
    addSized<SizedMap>(suite, "map");
    addSized<SizedSet>(suite, "set");
    addSized<SizedList>(suite, "list");
    addSized<SizedSortedSet>(suite, "sortedSet");
}

}  // namespace kvlease::bench
