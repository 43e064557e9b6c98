#include "harness/worker/explore/checker.hpp"

namespace headway::explore {
namespace {

using kernels::Look;
using kernels::Seen;

/// The latest of the first `count` pieces that should have ended, and was seen not to have.
std::optional<PieceId> missing(const PieceSet& ancestors, const Look& look, std::size_t count) {
  while (count-- > 0) {
    if (look.at[count] == Seen::clear && ancestors[count]) return static_cast<PieceId>(count);
  }
  return std::nullopt;
}

std::optional<Violation> seen_by_piece(const Plan& plan, PieceId id, const kernels::Sight& sight) {
  const Piece& piece = plan.pieces[id];
  if (const auto earlier = missing(piece.ancestors, sight.start, id))
    return {{Breach::early_work, *earlier, id}};
  const Look& last = piece.until == 0 ? sight.start : sight.end;
  for (std::size_t later = id + 1; later < plan.pieces.size(); ++later) {
    if (last.at[later] == Seen::set && plan.pieces[later].ancestors[id])
      return {{Breach::early_work, id, later}};
  }
  if (piece.until != 0 && sight.scratch_was_taken != 0) return {{Breach::scratch_taken, id}};
  return std::nullopt;
}

std::optional<Violation> seen_by_host(const Plan& plan, std::size_t index, const Look& look) {
  const HostLook& host = plan.looks[index];
  if (const auto earlier = missing(host.ancestors, look, plan.pieces.size()))
    return {{Breach::early_return, *earlier, index}};
  // No kernel can see pageable memory, so the host checks the order of such a copy for itself.
  const bool sees_own_copy = host.own != no_piece &&
                             traits_of(plan.pieces[host.own].form).to == Memory::pageable &&
                             look.at[host.own] == Seen::set;
  if (!sees_own_copy) return std::nullopt;
  const auto earlier = missing(plan.pieces[host.own].ancestors, look, host.own);
  return earlier ? std::optional(Violation{Breach::early_work, *earlier, host.own}) : std::nullopt;
}

/// The link that alone held the follower while the hold paused, if there was just one.
const Link* lone_pending_link(std::span<const Link> links, const kernels::Sight& hold) {
  const Link* pending = nullptr;
  for (const Link& link : links) {
    if (hold.ripe.at[link.earlier] == Seen::set) continue;
    if (pending != nullptr || link.redundant || hold.end.at[link.earlier] != Seen::clear) return nullptr;
    pending = &link;
  }
  return pending;
}

/// The branches of one graph do not count, since they can overlap where streams do not.
bool any_passed_a_hold(const Plan& plan, const Sightings& seen) {
  for (std::size_t hold = 0; hold < plan.pieces.size(); ++hold) {
    for (std::size_t id = hold; id < plan.pieces.size() && plan.pieces[hold].until != 0; ++id) {
      if (seen.of_pieces[hold].end.at[id] == Seen::set && plan.pieces[id].step != plan.pieces[hold].step)
        return true;
    }
  }
  return false;
}

/// Seen from outside its launch, a graph's node is just the graph.
Family family_of(const Piece& piece, const Follower& other_end) {
  const Traits& traits = traits_of(piece.form);
  return traits.use == Use::node && piece.step != other_end.step ? Family::graph : traits.family;
}

}  // namespace

std::optional<Violation> first_violation(const Plan& plan, const Sightings& seen) {
  const auto first_not_in = [&](const PieceSet& set, Breach breach) -> std::optional<Violation> {
    for (std::size_t id = 0; id < plan.pieces.size(); ++id) {
      if (!set[id]) return {{breach, static_cast<PieceId>(id)}};
    }
    return std::nullopt;
  };
  if (const auto lost = first_not_in(seen.settled, Breach::lost)) return lost;
  for (std::size_t id = 0; id < plan.pieces.size(); ++id) {
    if (!traits_of(plan.pieces[id].form).observes()) continue;
    if (const auto found = seen_by_piece(plan, static_cast<PieceId>(id), seen.of_pieces[id])) return found;
  }
  for (std::size_t index = 0; index < plan.looks.size(); ++index) {
    if (const auto found = seen_by_host(plan, index, seen.of_host[index])) return found;
  }
  return first_not_in(seen.drained, Breach::unfinished);
}

std::size_t PowerCount::index_of(const Cell& cell) {
  const std::size_t row =
      (static_cast<std::size_t>(cell.link) * families) + static_cast<std::size_t>(cell.earlier);
  return (row * families) + static_cast<std::size_t>(cell.later);
}

void PowerCount::add(const Plan& plan, const Sightings& seen) {
  // Only the hold that a follower was submitted behind is asked, so that no edge counts twice.
  const auto count = [&](const auto& followers, const auto& family_of_later) {
    std::size_t next = 0;
    const kernels::Sight* hold = nullptr;
    for (const auto& later : followers) {
      for (; next < plan.pieces.size() && plan.pieces[next].node < later.node &&
             plan.pieces[next].step <= later.step;
           ++next) {
        if (plan.pieces[next].until != 0) hold = &seen.of_pieces[next];
      }
      if (hold == nullptr || later.step >= hold->submitted) continue;
      const Link* link = lone_pending_link(plan.links_of(later), *hold);
      if (link == nullptr) continue;
      const Piece& earlier = plan.pieces[link->earlier];
      ++counts_[index_of({link->rule, family_of(earlier, later), family_of_later(later, earlier)})];
    }
  };
  streams_overlap_ = streams_overlap_ || any_passed_a_hold(plan, seen);
  if (streams_overlap_) count(plan.pieces, family_of);
  count(plan.looks, [](const HostLook& /*look*/, const Piece& /*earlier*/) { return Family::host; });
}

Power PowerCount::power() const {
  Power tested;
  for (const Cell& cell : all_cells()) {
    if (at(cell) != 0) tested.emplace_hint(tested.end(), cell, at(cell));
  }
  return tested;
}

}  // namespace headway::explore
