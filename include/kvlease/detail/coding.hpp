#pragma once

// Where a codec's exceptions become the library's errors.

#include <kvlease/codec.hpp>
#include <kvlease/detail/failure.hpp>
#include <kvlease/detail/request.hpp>
#include <kvlease/detail/target.hpp>

#include <string_view>

namespace kvlease::detail {

/// Both are for a `catch` block, and tell what was caught.
[[nodiscard]] Failure unencodable();
[[noreturn]] void throwUndecodable(std::string_view bytes, const Target& source);

/// Adds `value` to `words`, or gives the refusal for a `CommandTask`.
template <class T, Codec<T> C>
[[nodiscard]] Failure encodeInto(Words& words, const T& value) {
    try {
        words.add(std::string_view{C::encode(value)});
        return {};
    } catch (...) {
        return unencodable();
    }
}

/// Throws `errc::undecodable`, naming `source`.
template <class T, Codec<T> C>
[[nodiscard]] T decodeFrom(std::string_view bytes, const Target& source) {
    try {
        if constexpr (DecodesOnly<C, T>) {
            return C::decode(bytes);
        } else {
            return C::template decode<T>(bytes);
        }
    } catch (...) {
        throwUndecodable(bytes, source);
    }
}

}  // namespace kvlease::detail
