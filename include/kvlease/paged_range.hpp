#pragma once

#include <kvlease/detail/items.hpp>

#include <cstddef>
#include <cstdint>
#include <iterator>
#include <memory>
#include <optional>
#include <ranges>
#include <string>
#include <string_view>
#include <utility>

namespace kvlease {

/// How many items a `PagedRange` asks for at a time, unless told otherwise.
inline constexpr std::int64_t defaultPageSize = 100;

namespace detail {

struct PageQuery {
    SharedTarget source;
    std::string_view command;
    /// The glob of a command that takes a cursor. Without one, the command takes two positions.
    std::optional<std::string> pattern;
    std::int64_t pageSize = defaultPageSize;
    bool withScores = false;
};

/// One pass over an object, which holds one page at a time.
class Pager {
public:
    /// Fetches the first page. An item is `width` words.
    Pager(PageQuery query, std::size_t width);

    [[nodiscard]] bool atEnd() const noexcept { return position_ == page_.elements.size(); }
    [[nodiscard]] ReplyWords item() const noexcept { return ReplyWords{page_.elements}.subspan(position_, width_); }
    [[nodiscard]] const Target& source() const noexcept { return *query_.source; }
    /// If it throws, the position is unchanged.
    void advance();

private:
    void fetchUntilNotEmpty();
    [[nodiscard]] Reply fetchByCursor();
    [[nodiscard]] Reply fetchByPosition();
    [[nodiscard]] Reply fetch(Request request) const;

    PageQuery query_;
    std::size_t width_;
    Reply page_;
    std::size_t position_ = 0;
    std::string cursor_ = "0";
    std::int64_t fetched_ = 0;
    bool isLastPage_ = false;
};

}  // namespace detail

/// A lazy view of a collection, which fetches a page at a time from the master. Each `begin()` starts a new pass.
///
/// `begin()` and `++` may block and throw `Error`; after a throw, `++` may be tried again. `*` decodes, so a pass can
/// go on past an item that is `errc::undecodable`. A pass is not a snapshot: the collection says what it sees.
template <class Item>
class PagedRange : public std::ranges::view_base {
public:
    /// Copies share one position.
    class Iterator {
    public:
        using iterator_category = std::input_iterator_tag;
        using value_type = Item::Type;
        using difference_type = std::ptrdiff_t;
        using pointer = void;
        using reference = value_type;

        Iterator() = default;
        explicit Iterator(const detail::PageQuery& query)
            : pager_{std::make_shared<detail::Pager>(query, Item::width)} {}

        [[nodiscard]] value_type operator*() const { return Item::read(pager_->item(), pager_->source()); }
        Iterator& operator++() {
            pager_->advance();
            return *this;
        }
        void operator++(int /*postfix*/) { ++*this; }
        [[nodiscard]] bool operator==(const Iterator& other) const noexcept { return atEnd() == other.atEnd(); }

    private:
        [[nodiscard]] bool atEnd() const noexcept { return !pager_ || pager_->atEnd(); }

        std::shared_ptr<detail::Pager> pager_;
    };

    explicit PagedRange(detail::PageQuery query) noexcept : query_{std::move(query)} {}

    [[nodiscard]] Iterator begin() const { return Iterator{query_}; }
    [[nodiscard]] Iterator end() const noexcept { return {}; }

private:
    detail::PageQuery query_;
};

}  // namespace kvlease

/// \cond
template <class Item>
inline constexpr bool std::ranges::enable_borrowed_range<kvlease::PagedRange<Item>> = true;
/// \endcond
