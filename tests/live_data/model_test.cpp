// Seeded random calls, each of which must answer as a standard container does.

#include "live_data/fixture.hpp"

#include <deque>
#include <map>
#include <random>
#include <set>

namespace kvlease::test {
namespace {

class DataModel : public DataOnOneServer {
protected:
    using Steps = std::vector<std::function<void()>>;

    void play(const Steps& steps, const std::function<void()>& compareContents) {
        for (int turn = 0; turn < 1000 && !HasFailure(); ++turn) {
            const auto step = static_cast<std::size_t>(below(std::ssize(steps)));
            SCOPED_TRACE(testing::Message{} << "turn " << turn << ", step " << step);
            a = pick();
            b = pick();
            c = pick();
            steps[step]();
            compareContents();
        }
    }

    [[nodiscard]] std::int64_t below(std::int64_t limit) { return static_cast<std::int64_t>(random_() >> 1U) % limit; }

    /// The arguments of the current step.
    std::string a;
    std::string b;
    std::string c;

private:
    [[nodiscard]] std::string pick() {
        static const Texts words{"", "0", "00", "a", "é", "\r\n", {"\0", 1}, "kvlease:marker"};
        return words[static_cast<std::size_t>(below(std::ssize(words)))];
    }

    std::mt19937_64 random_{2024};
};

template <class Map>
std::optional<typename Map::mapped_type> lookUp(const Map& map, const std::string& key) {
    return map.contains(key) ? std::optional{map.at(key)} : std::nullopt;
}

TEST_F(DataModel, MapActsAsStdMap) {
    const auto map = client().getMap<std::string, std::string>("m");
    std::map<std::string, std::string> model;
    const auto before = [&] { return lookUp(model, a); };
    const auto putIf = [&](bool condition, const std::string& value) {
        if (condition) model[a] = value;
        return condition;
    };
    play({[&] { EXPECT_EQ(map.get(a), before()); },
          [&] {
              EXPECT_EQ(map.put(a, b), before());
              model[a] = b;
          },
          [&] {
              EXPECT_EQ(map.putIfAbsent(a, b), before());
              model.emplace(a, b);
          },
          [&] {
              EXPECT_EQ(map.putIfExists(a, b), before());
              putIf(model.contains(a), b);
          },
          [&] {
              EXPECT_EQ(map.remove(a), before());
              model.erase(a);
          },
          [&] { EXPECT_EQ(map.fastPut(a, b), model.insert_or_assign(a, b).second); },
          [&] { EXPECT_EQ(map.fastPutIfAbsent(a, b), model.emplace(a, b).second); },
          [&] { EXPECT_EQ(map.fastPutIfExists(a, b), putIf(model.contains(a), b)); },
          [&] { EXPECT_EQ(map.replace(a, b, c), putIf(before() == b, c)); },
          [&] { EXPECT_EQ(map.remove(a, b), before() == b && model.erase(a) == 1); },
          [&] { EXPECT_EQ(map.fastRemove(a) == 1, model.erase(a) == 1); },
          [&] {
              map.putAll({{a, b}, {b, c}});
              model[a] = b;
              model[b] = c;
          }},
         [&] { EXPECT_EQ(map.readAllMap(), model); });
}

TEST_F(DataModel, SetActsAsStdSet) {
    const auto set = client().getSet<std::string>("s");
    std::set<std::string> model;
    const auto isUnlisted = [&](const std::string& item) { return item != a && item != b && item != c; };
    play(
        {[&] { EXPECT_EQ(set.add(a), model.insert(a).second); }, [&] { EXPECT_EQ(set.remove(a), model.erase(a) == 1); },
         [&] { EXPECT_EQ(set.contains(a), model.contains(a)); },
         [&] { EXPECT_EQ(set.containsAll({a, b}), model.contains(a) && model.contains(b)); },
         [&] { EXPECT_EQ(set.addAllCounted({a, b}), model.insert(a).second + model.insert(b).second); },
         [&] { EXPECT_EQ(set.removeAll({a, b}), model.erase(a) + model.erase(b) > 0); },
         [&] { EXPECT_EQ(set.retainAll({a, b, c}), std::erase_if(model, isUnlisted) > 0); }},
        [&] { EXPECT_EQ(sorted(set), collect(model)); });
}

TEST_F(DataModel, ListAndDequeActAsStdDeque) {
    const auto list = client().getList<std::string>("l");
    const auto deque = client().getDeque<std::string>("l");
    std::deque<std::string> model;
    const auto isListed = [&](const std::string& item) { return item == a || item == b; };
    const auto indexOf = [&](bool fromEnd) {
        std::optional<std::int64_t> found;
        for (std::size_t index = 0; index < model.size(); ++index) {
            if (model[index] == a && (fromEnd || !found)) found = static_cast<std::int64_t>(index);
        }
        return found;
    };
    const auto take = [&](std::optional<std::int64_t> index) -> std::optional<std::string> {
        if (!index || model.empty()) return std::nullopt;
        std::string item = model.begin()[*index];
        model.erase(model.begin() + *index);
        return item;
    };
    const auto atSomeIndex = [&](std::function<void(std::int64_t)> step) {
        return [&, step = std::move(step)] {
            if (!model.empty()) step(below(std::ssize(model)));
        };
    };
    play({[&] {
              list.addAll({a, b, c});
              model.insert(model.end(), {a, b, c});
          },
          [&] {
              deque.addAllFirst({a, b, c});
              model.insert(model.begin(), {c, b, a});
          },
          [&] {
              deque.addFirst(a);
              model.push_front(a);
          },
          [&] {
              deque.addLast(a);
              model.push_back(a);
          },
          [&] {
              const std::int64_t index = below(std::ssize(model) + 1);
              list.add(index, a);
              model.insert(model.begin() + index, a);
          },
          [&] { EXPECT_EQ(deque.pollFirst(), take(0)); },
          [&] { EXPECT_EQ(deque.pollLast(), take(std::ssize(model) - 1)); },
          [&] { EXPECT_EQ(deque.removeFirstOccurrence(a), take(indexOf(false)).has_value()); },
          [&] { EXPECT_EQ(deque.removeLastOccurrence(a), take(indexOf(true)).has_value()); },
          [&] { EXPECT_EQ(list.indexOf(a), indexOf(false)); }, [&] { EXPECT_EQ(list.lastIndexOf(a), indexOf(true)); },
          [&] { EXPECT_EQ(list.contains(a), indexOf(false).has_value()); },
          [&] { EXPECT_EQ(list.removeAll({a, b}), std::erase_if(model, isListed) > 0); },
          [&] { EXPECT_EQ(list.retainAll({a, b}), std::erase_if(model, std::not_fn(isListed)) > 0); },
          atSomeIndex([&](std::int64_t index) { EXPECT_EQ(list.get(index), model.begin()[index]); }),
          atSomeIndex(
              [&](std::int64_t index) { EXPECT_EQ(list.set(index, a), std::exchange(model.begin()[index], a)); }),
          atSomeIndex([&](std::int64_t index) { EXPECT_EQ(list.removeAt(index), take(index)); }),
          atSomeIndex([&](std::int64_t /*index*/) {
              EXPECT_TRUE(deque.peekFirst() == model.front() && deque.peekLast() == model.back());
          })},
         [&] { EXPECT_EQ(collect(list.values(1 + below(8))), collect(model)); });
}

TEST_F(DataModel, SortedSetActsAsAnOrderedStdMap) {
    const auto set = client().getScoredSortedSet<std::string>("z");
    std::map<std::string, double> model;
    double score = 0;
    const auto ordered = [&] {
        std::vector<ScoredEntry<std::string>> entries;
        entries.reserve(model.size());
        for (const auto& [member, itsScore] : model) entries.push_back({member, itsScore});
        std::ranges::sort(entries, {}, [](const auto& entry) { return std::pair{entry.score, entry.value}; });
        return entries;
    };
    const auto rank = [&](bool reversed) -> std::optional<std::int64_t> {
        if (!model.contains(a)) return std::nullopt;
        const auto entries = ordered();
        const auto place = std::ranges::find(entries, a, &ScoredEntry<std::string>::value);
        return reversed ? entries.end() - place - 1 : place - entries.begin();
    };
    const auto setIf = [&](bool condition) {
        if (condition) model[a] = score;
        return condition;
    };
    const auto take = [&](bool last) -> std::optional<std::string> {
        if (model.empty()) return std::nullopt;
        return model.extract((last ? ordered().back() : ordered().front()).value).key();
    };
    const auto isInRange = [&](const auto& entry) { return entry.second > score && entry.second <= 0.5; };
    play({[&] { EXPECT_EQ(set.add(score, a), model.insert_or_assign(a, score).second); },
          [&] { EXPECT_EQ(set.addIfAbsent(score, a), setIf(!model.contains(a))); },
          [&] { EXPECT_EQ(set.addIfExists(score, a), setIf(lookUp(model, a).value_or(score) != score)); },
          [&] { EXPECT_EQ(set.addIfGreater(score, a), setIf(score > lookUp(model, a).value_or(-infinity))); },
          [&] { EXPECT_EQ(set.addIfLess(score, a), setIf(score < lookUp(model, a).value_or(infinity))); },
          [&] { EXPECT_EQ(set.addScore(a, score), model[a] += score); },
          [&] { EXPECT_EQ(set.remove(a), model.erase(a) == 1); },
          [&] { EXPECT_EQ(set.removeAll({a, b}), model.erase(a) + model.erase(b) > 0); },
          [&] { EXPECT_EQ(set.getScore(a), lookUp(model, a)); }, [&] { EXPECT_EQ(set.contains(a), model.contains(a)); },
          [&] { EXPECT_EQ(set.rank(a), rank(false)); }, [&] { EXPECT_EQ(set.revRank(a), rank(true)); },
          [&] { EXPECT_EQ(set.count(score, false, 0.5, true), std::ranges::count_if(model, isInRange)); },
          [&] { EXPECT_EQ(set.pollFirst(), take(false)); }, [&] { EXPECT_EQ(set.pollLast(), take(true)); }},
         [&] {
             EXPECT_EQ(collect(set.entries(3)), ordered());
             score = static_cast<double>(below(15) - 7) / 10;
         });
}

}  // namespace
}  // namespace kvlease::test
