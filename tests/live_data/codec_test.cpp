#include "live_data/fixture.hpp"

#include <kvlease/json.hpp>

#include <bit>
#include <cmath>

namespace kvlease::test {
namespace {

static_assert(Codec<DefaultCodec<std::string>, std::string> && Codec<DefaultCodec<Bytes>, Bytes>);
static_assert(Codec<DefaultCodec<int>, int> && Codec<DefaultCodec<double>, double>);
static_assert(Codec<ByteArrayCodec, std::string> && Codec<JsonCodec, Texts>);
static_assert(!Codec<LongCodec, double> && !Codec<DoubleCodec, int> && !Codec<StringCodec, Bytes>);
static_assert(!Codec<DefaultCodec<bool>, bool> && !Codec<DefaultCodec<Texts>, Texts>);

TEST(StringCodec, KeepsAnyText) {
    for (const std::string& text :
         Texts{"", "a", "héllo 世界 🎉", "\ttab", "\nline", {"\0nul", 4}, "a\x01", "\xf4\x8f\xbf\xbf"}) {
        EXPECT_EQ(StringCodec::encode(text), text);
        EXPECT_EQ(StringCodec::decode(text), text);
    }
}

TEST(StringCodec, RefusesMalformedUtf8AndKryoTypesBothWays) {
    for (const std::string& bytes : Texts{"\xff", "a\x80", "a\xc3", "\xc0\x80", "\xe0\x80\x80", "\xed\xa0\x80",
                                          "\xf4\x90\x80\x80", kryoHello, "\x01", "\x02\x0a", "\x08x"}) {
        EXPECT_THROW(std::ignore = StringCodec::encode(bytes), std::invalid_argument) << bytes;
        EXPECT_THROW(std::ignore = StringCodec::decode(bytes), std::invalid_argument) << bytes;
    }
}

TEST(ByteArrayCodec, KeepsEveryByte) {
    std::string all;
    for (int byte = 0; byte < 256; ++byte) all += static_cast<char>(byte);
    EXPECT_EQ(ByteArrayCodec::encode(ByteArrayCodec::decode(all)), all);
    EXPECT_EQ(ByteArrayCodec::decode<std::string>(all), all);
    EXPECT_TRUE(ByteArrayCodec::decode(ByteArrayCodec::encode(Bytes{})).empty());
}

TEST(LongCodec, ReadsOnlyWholeNumbersThatFit) {
    EXPECT_EQ(LongCodec::encode(leastLong), "-9223372036854775808");
    EXPECT_EQ(LongCodec::decode("9223372036854775807"), mostLong);
    EXPECT_EQ(LongCodec::decode<std::uint8_t>("255"), 255);
    for (const char* bytes : {"", " 1", "1 ", "1.0", "0x1", "9223372036854775808", "\t0"}) {
        EXPECT_THROW(std::ignore = LongCodec::decode(bytes), std::invalid_argument) << bytes;
    }
    EXPECT_THROW(std::ignore = LongCodec::decode<int>("2147483648"), std::out_of_range);
    EXPECT_THROW(std::ignore = LongCodec::decode<unsigned>("-1"), std::out_of_range);
    EXPECT_THROW(std::ignore = LongCodec::encode(std::uint64_t{1} << 63U), std::out_of_range);
}

TEST(DoubleCodec, WritesJavasNotation) {
    const std::vector<std::pair<double, std::string>> examples{{0.0, "0.0"},
                                                               {-0.0, "-0.0"},
                                                               {1, "1.0"},
                                                               {100, "100.0"},
                                                               {0.001, "0.001"},
                                                               {0.00099, "9.9E-4"},
                                                               {9999999.5, "9999999.5"},
                                                               {1e7, "1.0E7"},
                                                               {-1.25e10, "-1.25E10"},
                                                               {2e23, "2.0E23"},
                                                               {0.1 + 0.2, "0.30000000000000004"},
                                                               {5e-324, "4.9E-324"},
                                                               {1.7976931348623157e308, "1.7976931348623157E308"},
                                                               {infinity, "Infinity"},
                                                               {-infinity, "-Infinity"}};
    for (const auto& [number, text] : examples) {
        EXPECT_EQ(DoubleCodec::encode(number), text);
        EXPECT_EQ(std::bit_cast<std::int64_t>(DoubleCodec::decode(text)), std::bit_cast<std::int64_t>(number));
    }
    EXPECT_EQ(DoubleCodec::encode(std::nan("")), "NaN");
    EXPECT_TRUE(std::isnan(DoubleCodec::decode("NaN")));
}

TEST(DoubleCodec, ReadsRedisNotationButNothingElse) {
    EXPECT_EQ(DoubleCodec::decode("3"), 3);
    EXPECT_EQ(DoubleCodec::decode("1e+20"), 1e20);
    EXPECT_EQ(DoubleCodec::decode("-inf"), -infinity);
    for (const char* bytes : {"", "1,5", "1.0x", "1e999", "\n1"}) {
        EXPECT_THROW(std::ignore = DoubleCodec::decode(bytes), std::invalid_argument) << bytes;
    }
}

TEST(JsonCodec, WritesCompactJsonWithSortedNames) {
    EXPECT_EQ(JsonCodec::encode(JsonCodec::decode(R"({ "b": [1, 2.5], "a": "é" })")), R"({"a":"é","b":[1,2.5]})");
    EXPECT_EQ(JsonCodec::encode(Texts{"a"}), R"(["a"])");
}

TEST(JsonCodec, RefusesWhatItCouldNotReadBack) {
    EXPECT_ANY_THROW(std::ignore = JsonCodec::encode(std::vector{infinity}));
    EXPECT_ANY_THROW(std::ignore = JsonCodec::encode(std::string{"\xff"}));
    EXPECT_ANY_THROW(std::ignore = JsonCodec::decode<Texts>("[1]"));
    EXPECT_ANY_THROW(std::ignore = JsonCodec::decode("\t0"));
}

TEST(JsonCodec, RefusesDeepNestingWithoutOverflowingTheStack) {
    const auto nested = [](std::size_t depth) { return std::string(depth, '[') + std::string(depth, ']'); };
    EXPECT_TRUE(JsonCodec::decode(nested(1000)).is_array());
    EXPECT_THROW(std::ignore = JsonCodec::decode(nested(1001)), std::invalid_argument);
    EXPECT_THROW(std::ignore = JsonCodec::decode(nested(100'000)), std::invalid_argument);
}

}  // namespace
}  // namespace kvlease::test
