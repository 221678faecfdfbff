#pragma once

// Optional: it needs nlohmann/json 3.11 or later, which nothing else in the library does.

#include <kvlease/codec.hpp>

#include <nlohmann/json.hpp>

#include <cmath>
#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace kvlease {

/// Any type that nlohmann/json converts, as compact JSON with sorted names and no type markers. Java shares it through
/// `TypedJsonJacksonCodec`.
struct JsonCodec {
    /// Jackson's limit. It also keeps a stored document from overflowing the stack.
    static constexpr int maxDepth = 1000;

    template <class T>
    [[nodiscard]] static std::string encode(const T& value) {
        const nlohmann::json& document = value;
        check(document);
        return document.dump();
    }

    template <class T = nlohmann::json>
    [[nodiscard]] static T decode(std::string_view bytes) {
        // Kryo5 writes the Long 24 as a tab and a zero.
        if (bytes.starts_with('\t')) throw std::invalid_argument{"it starts with a tab"};
        const nlohmann::json document = nlohmann::json::parse(bytes);
        check(document);
        return document.get<T>();
    }

private:
    static void check(const nlohmann::json& document) {
        std::vector<std::pair<const nlohmann::json*, int>> pending{{&document, 1}};
        while (!pending.empty()) {
            const auto [node, depth] = pending.back();
            pending.pop_back();
            if (node->is_number_float() && !std::isfinite(node->get<double>())) {
                throw std::invalid_argument{"JSON has no NaN or infinity"};
            }
            if (!node->is_structured()) continue;
            if (depth > maxDepth)
                throw std::invalid_argument{"it is nested over " + std::to_string(maxDepth) + " deep"};
            for (const nlohmann::json& child : *node) pending.emplace_back(&child, depth + 1);
        }
    }
};

template <>
struct DefaultCodec<nlohmann::json> : JsonCodec {};

}  // namespace kvlease
