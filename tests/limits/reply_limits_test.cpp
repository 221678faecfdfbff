#include "core/text.hpp"
#include "limits/capped.hpp"
#include "protocol/reply_reader.hpp"

#include <kvlease/config.hpp>

#include <array>

namespace kvlease::test {
namespace {

using detail::Failure;
using detail::Reply;
using detail::ReplyReader;

testing::AssertionResult isRefusal(const Failure& failure, std::string_view reason) {
    return testing::AssertionResult{failure.code == errc::protocolError && detail::contains(failure.cause, reason)}
           << failure.cause;
}

Failure readAll(std::string_view bytes, std::size_t limit) {
    std::vector<Reply> replies;
    return ReplyReader{limit}.feed(bytes, replies);
}

/// Feeds `start`, then `more` until the reader refuses it.
Failure readEndless(std::string_view start, std::string_view more, std::size_t limit) {
    ReplyReader reader{limit};
    std::vector<Reply> replies;
    Failure failure = reader.feed(start, replies);
    while (!failure) failure = reader.feed(more, replies);
    return failure;
}

TEST(ReplyLimits, HeaderThatAnnouncesTooMuchIsRefusedBeforeAnyOfItArrives) {
    underCap(16 * mebibyte, [] {
        for (const char* header : {"$600000000\r\n", "$9223372036854775807\r\n", "*10000000\r\n", "*2147483647\r\n",
                                   "*2\r\n:1\r\n$600000000\r\n"}) {
            EXPECT_TRUE(isRefusal(readAll(header, Config{}.maxReplyBytes), "maxReplyBytes")) << header;
        }
    });
}

TEST(ReplyLimits, DefaultAdmitsTheLargestStringThatRedisAccepts) {
    EXPECT_FALSE(readAll("*1\r\n$536870912\r\n", Config{}.maxReplyBytes));
}

TEST(ReplyLimits, SizeCountsTextAndElementsExactlyAndForEachReplyAfresh) {
    const std::string reply = "*2\r\n$3\r\nabc\r\n*1\r\n+de\r\n";
    constexpr std::size_t size = 5 + 3 * ReplyReader::bytesPerElement;
    EXPECT_FALSE(readAll(reply + reply, size));
    EXPECT_TRUE(isRefusal(readAll(reply, size - 1), "maxReplyBytes"));
}

TEST(ReplyLimits, ArrayThatGrowsInSmallPartsIsRefusedAtTheLimit) {
    underCap(32 * mebibyte, [] {
        for (const std::string& part : {"$1000\r\n" + std::string(1000, 'x') + "\r\n",
                                        "+" + std::string(1000, 'x') + "\r\n", "*100\r\n" + repeated(":1\r\n", 100)}) {
            EXPECT_TRUE(isRefusal(readEndless("*100000\r\n", part, 16 * mebibyte), "maxReplyBytes"));
        }
    });
}

TEST(ReplyLimits, EndlessLineOrNestingIsRefused) {
    underCap(16 * mebibyte, [] {
        const std::size_t limit = Config{}.maxReplyBytes;
        for (const char* type : {"+", "-", ":", "$", "*"}) {
            EXPECT_TRUE(isRefusal(readEndless(type, std::string(1000, '1'), limit), "line is longer")) << type;
        }
        EXPECT_TRUE(isRefusal(readEndless("", "*1\r\n", limit), "nested"));
    });
}

TEST(ReplyLimits, LineLimitIsTheSameWhereverTheBytesAreSplit) {
    for (const std::size_t length : {ReplyReader::maxLineBytes, ReplyReader::maxLineBytes + 1}) {
        const std::string bytes = "-" + std::string(length, 'x') + "\r\n";
        for (const std::size_t rest : {0U, 1U, 2U, 3U}) {
            ReplyReader reader;
            std::vector<Reply> replies;
            const bool refused = reader.feed(bytes.substr(0, bytes.size() - rest), replies) ||
                                 reader.feed(bytes.substr(bytes.size() - rest), replies);
            EXPECT_EQ(refused, length > ReplyReader::maxLineBytes) << rest;
            EXPECT_EQ(replies.size(), refused ? 0U : 1U);
        }
    }
}

TEST(ReplyLimits, StringLongerThanItsHeaderIsRefused) {
    EXPECT_TRUE(isRefusal(readAll("$1\r\nabc:1\r\n", mebibyte), "header"));
    EXPECT_TRUE(isRefusal(readEndless("$5\r\n", "x", mebibyte), "header"));
}

TEST(ReplyLimits, ReplyWithinTheLimitButBeyondTheMachinesMemoryIsAnError) {
    if (!capsApply) GTEST_SKIP() << "needs a memory cap";
    underCap(16 * mebibyte, [] {
        for (const char* header : {"$100000000\r\n", "*1000000\r\n"}) {
            EXPECT_TRUE(isRefusal(readAll(header, Config{}.maxReplyBytes), "not enough memory")) << header;
        }
    });
}

TEST(ReplyLimits, LargeStringIsHeldOnceAndNotKeptByItsReader) {
    underCap(48 * mebibyte, [] {
        const std::string piece = repeated("01234\r\n7", 2048);
        std::array<ReplyReader, 3> readers{ReplyReader{}, ReplyReader{}, ReplyReader{}};
        for (ReplyReader& reader : readers) {
            std::vector<Reply> replies;
            ASSERT_FALSE(reader.feed("$" + std::to_string(32 * mebibyte) + "\r\n", replies));
            for (std::size_t sent = 0; sent < 32 * mebibyte; sent += piece.size()) {
                ASSERT_FALSE(reader.feed(piece, replies));
            }
            ASSERT_FALSE(reader.feed("\r\n+next\r\n", replies));
            ASSERT_EQ(replies.size(), 2U);
            EXPECT_EQ(replies[0].text.size(), 32 * mebibyte);
            EXPECT_TRUE(replies[0].text.starts_with(piece) && replies[0].text.ends_with(piece));
            EXPECT_EQ(replies[1].text, "next");
        }
    });
}

TEST(ReplyLimits, MillionElementsTakeNoMoreThanTheyCountFor) {
    underCap(100 * mebibyte, [] {
        std::vector<Reply> replies;
        ASSERT_FALSE(ReplyReader{}.feed("*1000000\r\n" + repeated("$3\r\nabc\r\n", 1'000'000), replies));
        ASSERT_EQ(replies.at(0).elements.size(), 1'000'000U);
        EXPECT_EQ(replies[0].elements.back().text, "abc");
    });
}

}  // namespace
}  // namespace kvlease::test
