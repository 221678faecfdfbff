#pragma once

#include <kvlease/detail/request.hpp>

#include <cstddef>
#include <string>
#include <string_view>

namespace kvlease::detail {

void writeArrayHeader(std::string& output, std::size_t words);
void writeWord(std::string& output, std::string_view word);
void writeCommand(std::string& output, const Words& words);

}  // namespace kvlease::detail
