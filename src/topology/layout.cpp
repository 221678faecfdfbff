#include "topology/layout.hpp"

namespace kvlease::detail {

Address applyNat(const NatMapper& mapper, Address announced) {
    if (const auto found = mapper.hostsPortMap.find(announced.toString()); found != mapper.hostsPortMap.end()) {
        Address mapped = parseAddress(found->second);
        mapped.tls = announced.tls;
        return mapped;
    }
    if (const auto found = mapper.hostsMap.find(announced.host); found != mapper.hostsMap.end()) {
        announced.host = found->second;
    }
    return announced;
}

}  // namespace kvlease::detail
