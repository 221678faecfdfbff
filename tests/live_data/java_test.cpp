// Sharing data with a real Java Redisson client. `DataCommands.java` describes the commands.

#include "live/java_peer.hpp"
#include "live_data/fixture.hpp"

#include <kvlease/json.hpp>

#include <boost/algorithm/hex.hpp>

#include <bit>
#include <random>

namespace kvlease::test {
namespace {

struct Order {
    std::string customer;
    std::int64_t id = 0;
    Texts items;
    std::string note;

    bool operator==(const Order&) const = default;
};

// NOLINTNEXTLINE(readability-identifier-naming, misc-const-correctness): nlohmann/json names them
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(Order, customer, id, items, note)

std::string javaWord(const std::string& bytes) { return "x" + boost::algorithm::hex_lower(bytes); }
std::string javaWord(std::int64_t number) { return std::to_string(number); }
std::string javaWord(double number) { return javaWord(std::bit_cast<std::int64_t>(number)); }

class JavaData : public DataOnOneServer {
protected:
    void SetUp() override {
        DataOnOneServer::SetUp();
        java_ = startJava(deployment().redissonYaml());
    }

    void TearDown() override {
        java_.reset();
        DataOnOneServer::TearDown();
    }

    [[nodiscard]] std::string ask(const std::string& line) { return java_->ask(line); }

    /// Each side fills one object of every kind with `values`, and the other must find them.
    template <class V, class C>
    void expectShared(const std::string& codec, const std::vector<V>& values) {
        SCOPED_TRACE(codec);
        std::string words;
        for (const V& value : values) words += " " + javaWord(value);

        const std::string ours = "ours:" + codec;
        for (std::size_t index = 0; index < values.size(); ++index) {
            const V& value = values[index];
            client().getBucket<V, C>(ours + ":bucket" + std::to_string(index)).set(value);
            client().getMap<V, V, C, C>(ours + ":map").fastPut(value, value);
            client().getSet<V, C>(ours + ":set").add(value);
            client().getList<V, C>(ours + ":list").add(value);
            client().getDeque<V, C>(ours + ":deque").addFirst(value);
            client().getScoredSortedSet<V, C>(ours + ":scored").add(static_cast<double>(index) / 10, value);
        }
        EXPECT_EQ(ask("checkData " + codec + " " + ours + words), "ok");

        const std::string theirs = "theirs:" + codec;
        ASSERT_EQ(ask("writeData " + codec + " " + theirs + words), "ok");
        EXPECT_EQ((client().getList<V, C>(theirs + ":list").readAll()), values);
        for (std::size_t index = 0; index < values.size(); ++index) {
            const V& value = values[index];
            const auto bucket = client().getBucket<V, C>(theirs + ":bucket" + std::to_string(index));
            EXPECT_EQ(bucket.get(), value);
            EXPECT_TRUE(bucket.compareAndSet(value, std::nullopt));
            EXPECT_EQ((client().getMap<V, V, C, C>(theirs + ":map").get(value)), value);
            EXPECT_TRUE((client().getSet<V, C>(theirs + ":set").contains(value)));
            EXPECT_EQ((client().getDeque<V, C>(theirs + ":deque").pollLast()), value);
            EXPECT_EQ((client().getScoredSortedSet<V, C>(theirs + ":scored").getScore(value)),
                      static_cast<double>(index) / 10);
        }
    }

private:
    std::unique_ptr<ChildProcess> java_;
};

TEST_F(JavaData, EveryKindIsSharedBothWaysWithEveryCodec) {
    expectShared<std::string, DefaultCodec<std::string>>("string",
                                                         {"", "plain", "héllo 世界 🎉", {"\0\r\n", 3}, "\t0"});
    expectShared<std::string, ByteArrayCodec>("bytes", {"", {"\0\xff\x80", 3}, kryoHello});
    expectShared<std::int64_t, DefaultCodec<std::int64_t>>("long",
                                                           {0, -1, (std::int64_t{1} << 53) + 1, mostLong, leastLong});
    expectShared<double, DefaultCodec<double>>(
        "double", {0.0, -0.0, 1, 19.99, 0.1 + 0.2, 1e-3, 9.9e-4, 1e7, 5e-324, 1.7976931348623157e308, -infinity});

    const RAtomicLong counter = client().getAtomicLong("n");
    counter.set(mostLong - 2);
    EXPECT_EQ(ask("addToAtomicLong n 1"), javaWord(mostLong - 1));
    EXPECT_TRUE(counter.compareAndSet(mostLong - 1, 0));

    const auto stock = client().getMap<std::int64_t, std::int64_t>("stock");
    stock.addAndGet(1, 5);
    EXPECT_EQ(ask("addToMap stock 1 2"), "7");
    EXPECT_EQ(stock.addAndGet(1, 1), 8);
}

TEST_F(JavaData, JsonIsSharedAndDoublesSurviveAndKryoIsRecognised) {
    const auto orders = client().getMap<std::string, Order, JsonCodec, JsonCodec>("orders");
    ASSERT_EQ(ask("writeOrder orders theirs"), "ok");
    EXPECT_EQ(orders.get("theirs"), (Order{"Zoë 世界", mostLong, {"a", ""}, ""})) << "Java leaves out the null note";
    orders.fastPut("ours", {"é 🎉", leastLong, {"b"}, "\"\n"});
    EXPECT_EQ(ask("readOrder orders ours"), javaWord(std::string{"é 🎉|-9223372036854775808|[b]|\"\n"}));

    std::mt19937_64 random{7};
    for (int turn = 0; turn < 1000; ++turn) {
        const double number = turn % 2 == 0 ? std::bit_cast<double>(random() >> 2U << static_cast<unsigned>(turn % 3))
                                            : static_cast<double>(random() % 100'000'000) / 100;
        if (std::isnan(number)) continue;
        const std::string ours = DoubleCodec::encode(number);
        const std::string theirs = ask("reformatDouble " + ours);
        EXPECT_EQ(DoubleCodec::decode(theirs), number);
        EXPECT_EQ(ours, theirs);
    }

    const std::int64_t samples = std::stoll(ask("offerKryoSamples q"));
    const Texts written = raw({"LRANGE", "q", "0", "-1"});
    EXPECT_EQ(written.at(0), kryoHello);
    for (std::int64_t index = 0; index < samples; ++index) {
        EXPECT_FAILS(undecodable, client().getList<std::int64_t>("q").get(0), "look like the output of Kryo5");
        EXPECT_FAILS(undecodable, client().getList<double>("q").get(0), "look like the output of Kryo5");
        EXPECT_FAILS(undecodable, client().getQueue<std::string>("q").poll(), "look like the output of Kryo5");
    }
    EXPECT_EQ(setAsideFrom("q"), written);
}

}  // namespace
}  // namespace kvlease::test
