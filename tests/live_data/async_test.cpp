#include "live/received.hpp"
#include "live_data/fixture.hpp"

#include <kvlease/asio.hpp>

#include <boost/asio/co_spawn.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/use_awaitable.hpp>

#include <set>

namespace kvlease::test {
namespace {

namespace asio = boost::asio;

using TextAnswer = Received<std::optional<std::string>>;

asio::awaitable<Texts> useEveryObject(const Client& client) {
    const auto token = asio::use_awaitable;
    const std::string text = "a";
    const Texts texts{"b", "c"};
    Texts seen;

    const auto bucket = client.getBucket<std::string>("b");
    co_await bucket.set(text, 1h, token);
    seen.push_back((co_await bucket.getAndDelete(token)).value());

    const RAtomicLong counter = client.getAtomicLong("n");
    seen.push_back(std::to_string(co_await counter.addAndGet(4, token)));

    const auto map = client.getMap<std::string, std::string>("m");
    co_await map.put(text, text, token);
    co_await map.replace(text, texts[0], token);
    seen.push_back((co_await map.remove(text, token)).value());

    const auto set = client.getSet<std::string>("s");
    seen.push_back(std::to_string(co_await set.addAllCounted(texts, token)));

    const auto list = client.getList<std::string>("l");
    co_await list.add(text, token);
    co_await list.add(0, texts[1], token);
    const auto deque = client.getDeque<std::string>("l");
    seen.push_back((co_await deque.poll(2, token)).at(0));

    const auto scored = client.getScoredSortedSet<std::string>("z");
    co_await scored.add(1.5, text, token);
    seen.push_back((co_await scored.pollFirstEntry(token)).value().value);
    co_return seen;
}

class AsyncData : public DataContract {};
KVLEASE_ON_EVERY_TOPOLOGY(AsyncData);

TEST_P(AsyncData, EveryObjectWorksInACoroutine) {
    asio::io_context context;
    Texts seen;
    asio::co_spawn(context, useEveryObject(client()), [&](const std::exception_ptr& error, Texts result) {
        if (error) std::rethrow_exception(error);
        seen = std::move(result);
    });
    context.run();
    EXPECT_EQ(seen, (Texts{"a", "4", "b", "2", "c", "a"}));
}

TEST_P(AsyncData, AnUnencodableArgumentReachesTheHandler) {
    TextAnswer answer;
    client().getMap<std::string, std::string>("m").put("k", "\xff", answer.handler());
    EXPECT_EQ(answer.code(), errc::invalidArgument);
    EXPECT_TRUE(storedKeys().empty());
}

TEST_P(AsyncData, AnUndecodableItemIsSavedBeforeTheHandlerRuns) {
    raw({"RPUSH", "q", kryoHello});
    TextAnswer answer;
    client().getQueue<std::string>("q").poll(answer.handler());
    EXPECT_EQ(answer.code(), errc::undecodable);
    EXPECT_EQ(setAsideFrom("q"), Texts{kryoHello});
    EXPECT_TRUE(eventually([&] { return log().warnedOf("{q}:undecodable"); }));
}

TEST_P(AsyncData, ConcurrentPutsEachGetTheirOwnAnswer) {
    raw({"SET", "{m}wrong", "type"});
    const auto map = client().getMap<std::string, std::string>("m");
    const auto wrong = client().getMap<std::string, std::string>("{m}wrong");
    std::vector<TextAnswer> answers(300);
    for (std::size_t index = 0; index < answers.size(); ++index) {
        (index == 7 ? wrong : map).put("k", std::to_string(index), answers[index].handler());
    }
    EXPECT_EQ(answers[7].code(), errc::wrongType);
    answers.erase(answers.begin() + 7);

    std::set<std::optional<std::string>> replaced;
    for (TextAnswer& answer : answers) replaced.insert(answer.value());
    replaced.insert(map.get("k"));
    EXPECT_EQ(replaced.size(), 300U);
}

TEST_P(AsyncData, AnItemDecodedAfterShutdownIsLogged) {
    raw({"RPUSH", "q", kryoHello});
    // A codec is the last step before the item is saved.
    static Client* toShutDown = nullptr;
    struct ShuttingDown : StringCodec {
        static std::string decode(std::string_view bytes) {
            toShutDown->shutdown();
            return StringCodec::decode(bytes);
        }
    };
    toShutDown = &client();
    TextAnswer answer;
    client().getQueue<std::string, ShuttingDown>("q").poll(answer.handler());
    EXPECT_EQ(answer.code(), errc::closed);
    EXPECT_TRUE(eventually([&] { return log().warnedOf("in hex: 0368656c6cef"); }));
}

}  // namespace
}  // namespace kvlease::test
