#pragma once

// How values become the bytes that Redis stores. Each codec here matches Java Redisson's of the same name.

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace kvlease {

namespace detail {

template <class C, class T>
concept DecodesOnly = requires(std::string_view bytes) {
    { C::decode(bytes) } -> std::same_as<T>;
};

template <class C, class T>
concept DecodesAs = requires(std::string_view bytes) {
    { C::template decode<T>(bytes) } -> std::same_as<T>;
};

template <class T, class... Choices>
concept OneOf = (std::same_as<T, Choices> || ...);

template <class T>
concept WholeNumber = std::integral<T> && !OneOf<T, bool, char, wchar_t, char8_t, char16_t, char32_t>;

template <class T>
concept ByteContainer = OneOf<T, std::vector<std::byte>, std::vector<unsigned char>, std::vector<char>, std::string>;

}  // namespace detail

/// `C::encode(value)` gives a `std::string`, or a view into the value. `C::decode(bytes)` gives a `T`; a codec of many
/// types has `C::decode<T>(bytes)` instead. Either throws if it cannot, and may be called on many threads at once.
///
/// Keys and members are equal only if their bytes are, so equal values must be encoded alike.
template <class C, class T>
concept Codec = (detail::DecodesOnly<C, T> || detail::DecodesAs<C, T>) && requires(const T& value) {
    { C::encode(value) } -> std::convertible_to<std::string_view>;
};

using Bytes = std::vector<std::byte>;

/// Any bytes, as they are: in `Bytes`, a vector of `char` or `unsigned char`, or a `std::string`.
struct ByteArrayCodec {
    template <detail::ByteContainer T = Bytes>
    [[nodiscard]] static std::string_view encode(const T& value) noexcept {
        return {reinterpret_cast<const char*>(value.data()), value.size()};
    }

    template <detail::ByteContainer T = Bytes>
    [[nodiscard]] static T decode(std::string_view bytes) {
        const auto* const first = reinterpret_cast<const T::value_type*>(bytes.data());
        return T(first, first + bytes.size());
    }
};

/// UTF-8 text. Both ways it refuses anything else, and text that starts with one of the control characters U+0001 to
/// U+0008, as the output of Java's default codec does.
struct StringCodec {
    [[nodiscard]] static std::string_view encode(std::string_view text);
    [[nodiscard]] static std::string decode(std::string_view bytes) { return std::string{encode(bytes)}; }
};

/// An integer in decimal. It must fit both `T` and Java's `long`.
struct LongCodec {
    template <detail::WholeNumber T>
    [[nodiscard]] static std::string encode(T number) {
        return std::to_string(narrow<std::int64_t>(number));
    }

    template <detail::WholeNumber T = std::int64_t>
    [[nodiscard]] static T decode(std::string_view bytes) {
        return narrow<T>(parse(bytes));
    }

private:
    [[nodiscard]] static std::int64_t parse(std::string_view bytes);

    template <class To, class From>
    [[nodiscard]] static To narrow(From number) {
        if (!std::in_range<To>(number)) throw std::out_of_range{std::to_string(number) + " is out of range"};
        return static_cast<To>(number);
    }
};

/// What `Double.toString` gives since Java 19: `1.0`, `1.0E10`, `-Infinity`, `NaN`. It reads any decimal number.
struct DoubleCodec {
    [[nodiscard]] static std::string encode(double number);
    [[nodiscard]] static double decode(std::string_view bytes);
};

/// The codec of objects that name none. Specialise it for a type of your own.
template <class T>
struct DefaultCodec {};

template <>
struct DefaultCodec<std::string> : StringCodec {};

template <>
struct DefaultCodec<double> : DoubleCodec {};

template <detail::WholeNumber T>
struct DefaultCodec<T> : LongCodec {};

template <detail::OneOf<std::byte, unsigned char, char> Byte>
struct DefaultCodec<std::vector<Byte>> : ByteArrayCodec {};

}  // namespace kvlease
