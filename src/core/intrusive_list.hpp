#pragma once

#include <boost/intrusive/list.hpp>

namespace kvlease::detail {

/// Lets a class sit in one list per `Tag`, and leave it in constant time without knowing which list that is.
template <class Tag>
using ListHook = boost::intrusive::list_base_hook<boost::intrusive::tag<Tag>,
                                                  boost::intrusive::link_mode<boost::intrusive::auto_unlink>>;

template <class Element, class Tag = Element>
using IntrusiveList = boost::intrusive::list<Element, boost::intrusive::base_hook<ListHook<Tag>>,
                                             boost::intrusive::constant_time_size<false>>;

}  // namespace kvlease::detail
