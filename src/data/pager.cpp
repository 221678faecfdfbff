#include <kvlease/paged_range.hpp>

#include <kvlease/detail/checks.hpp>
#include <kvlease/detail/tasks.hpp>

#include <limits>
#include <utility>

namespace kvlease::detail {

Pager::Pager(PageQuery query, std::size_t width) : query_{std::move(query)}, width_{width} {
    checkRange("a page size", query_.pageSize, 1, std::numeric_limits<std::int32_t>::max()).throwIfSet();
    fetchUntilNotEmpty();
}

void Pager::advance() {
    if (position_ + width_ < page_.elements.size()) {
        position_ += width_;
    } else {
        fetchUntilNotEmpty();
    }
}

// A scan may answer with no items long before its end.
void Pager::fetchUntilNotEmpty() {
    Reply next;
    while (next.elements.empty() && !isLastPage_) next = query_.pattern ? fetchByCursor() : fetchByPosition();
    page_ = std::move(next);
    position_ = 0;
}

Reply Pager::fetchByCursor() {
    Reply reply = fetch(Request::onKey(Resend::harmless, query_.command, source().key, cursor_, "MATCH",
                                       *query_.pattern, "COUNT", query_.pageSize));
    if (reply.elements.size() != 2 || reply.elements[0].type != Reply::Type::text) throwMisshapenReply(source());
    if (wordsOf(reply.elements[1], width_, source()).size() != reply.elements[1].elements.size()) {
        throwMisshapenReply(source());
    }
    cursor_ = std::move(reply.elements[0].text);
    isLastPage_ = cursor_ == "0";
    return std::move(reply.elements[1]);
}

Reply Pager::fetchByPosition() {
    Request request =
        Request::onKey(Resend::harmless, query_.command, source().key, fetched_, fetched_ + query_.pageSize - 1);
    if (query_.withScores) request.arguments.add("WITHSCORES");
    Reply reply = fetch(std::move(request));
    const auto items = static_cast<std::int64_t>(wordsOf(reply, width_, source()).size() / width_);
    fetched_ += items;
    isLastPage_ = items < query_.pageSize;
    return reply;
}

// Always from the master: a cursor means nothing to another server, and replicas differ in how far they lag.
Reply Pager::fetch(Request request) const {
    const auto takeReply = [](Outcome& outcome) { return std::move(outcome.reply); };
    return drive(CommandTask{query_.source, std::move(request).expecting(Reply::Type::array)}, Blocking{}, takeReply);
}

}  // namespace kvlease::detail
