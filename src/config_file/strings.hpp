#pragma once

#include <boost/algorithm/string/replace.hpp>

#include <algorithm>
#include <cctype>
#include <iterator>
#include <numeric>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace kvlease::detail::config_file {

/// Whether `character` can be part of a key's, a variable's or a class's name.
[[nodiscard]] inline bool isNameCharacter(unsigned char character) {
    return std::isalnum(character) != 0 || character == '_' || character == '.' || character == '-';
}

[[nodiscard]] inline std::string upperCase(std::string_view text) {
    std::string upper{text};
    for (char& character : upper) {
        if (character >= 'a' && character <= 'z') character = static_cast<char>(character - 'a' + 'A');
    }
    return upper;
}

[[nodiscard]] inline std::string_view trim(std::string_view text) {
    constexpr std::string_view blanks = " \t\r\n";
    text.remove_prefix(std::min(text.find_first_not_of(blanks), text.size()));
    return text.substr(0, text.find_last_not_of(blanks) + 1);
}

[[nodiscard]] inline std::string replaceAll(std::string_view text, std::string_view from, std::string_view to) {
    std::string replaced;
    boost::algorithm::replace_all_copy(std::back_inserter(replaced), text, from, to);
    return replaced;
}

/// How many characters must be added, removed or changed to turn one text into the other.
[[nodiscard]] inline std::size_t editDistance(std::string_view from, std::string_view to) {
    std::vector<std::size_t> row(to.size() + 1);
    std::iota(row.begin(), row.end(), 0);
    for (const char character : from) {
        std::size_t diagonal = row[0]++;
        for (std::size_t index = 0; index < to.size(); ++index) {
            const std::size_t changed = diagonal + (character == to[index] ? 0 : 1);
            diagonal = std::exchange(row[index + 1], std::min({changed, row[index] + 1, row[index + 1] + 1}));
        }
    }
    return row.back();
}

}  // namespace kvlease::detail::config_file
