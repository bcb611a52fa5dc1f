// c/closure.h and c/declare.h.
#include <array>
#include <cstring>
#include <vector>

#include "gc/c/conversions.hpp"

namespace thunkery::inline THUNKERY_VARIANT {

namespace {

/// Of the library's table or of one that was made at run time.
Ref<Array> any_array(Value value) {
  const bool has_values = value.is_pointer() && value.bits() != 0 &&
                          value.closure()->info()->kind <= Kind::array &&
                          value.closure()->info()->layout == Layout::values;
  return has_values ? Ref<Array>::to(value.closure()) : checked<Array>(value);
}

TableSpec spec_from(const thk_table_spec& spec) {
  const bool is_sound = spec.layout <= THK_LAYOUT_BYTES && spec.alignment <= THK_ALIGN_ODD &&
                        spec.values <= spec.payload_words &&
                        (spec.layout != THK_LAYOUT_BITMAP || spec.holds_value != nullptr);
  if (!is_sound) {
    throw std::invalid_argument{absl::StrFormat(
        "thunkery: %s has an unknown layout or alignment, more values than words, or no bitmap",
        text_or_empty(spec.name))};
  }
  TableSpec result{text_or_empty(spec.name),
                   PointersFirst{spec.values, spec.payload_words - spec.values},
                   spec.constructor_index, static_cast<Alignment>(spec.alignment), spec.changeable};
  if (spec.layout == THK_LAYOUT_BITMAP)
    result.layout =
        Bitmap{std::vector<bool>(spec.holds_value, spec.holds_value + spec.payload_words)};
  if (spec.layout == THK_LAYOUT_VALUES) result.layout = ValuesWithLength{};
  if (spec.layout == THK_LAYOUT_BYTES) result.layout = BytesWithLength{};
  return result;
}

std::size_t room_of(const InfoTable& table) {
  return detail::room_for(Closure::words_for(table, 0), table.alignment);
}

/// The values among the fields of a struct, which are written back at its end.
class KeptFields {
 public:
  KeptFields(const InfoTable& table, void* fields)
      : fields_{static_cast<Value*>(fields)},
        mask_{table.pointer_mask >> (is_thunk(table.kind) ? 1 : 0)} {
    for (std::size_t i = 0; mask_ >> i != 0; ++i) {
      if ((mask_ >> i & 1U) != 0) values_[i] = fields_[i];
    }
  }
  ~KeptFields() {
    for (std::size_t i = 0; mask_ >> i != 0; ++i) {
      if ((mask_ >> i & 1U) != 0) fields_[i] = values_[i];
    }
  }
  KeptFields(const KeptFields&) = delete;
  KeptFields& operator=(const KeptFields&) = delete;

  [[nodiscard]] std::span<Value> values() const {
    return {values_.data(), static_cast<std::size_t>(std::bit_width(mask_))};
  }

 private:
  Value* fields_;
  std::uint64_t mask_;
  mutable std::array<Value, InfoTable::mask_words> values_;
};

const Closure& write_from(Address room, Info info, const void* fields, std::size_t bytes) {
  const Closure& closure = *Closure::create(
      detail::align_within(room, Closure::words_for(*info, 0), info->alignment), info);
  std::fill_n(closure.raw_fields(), info->payload_words, 0);
  std::memcpy(closure.raw_fields() + (is_thunk(info->kind) ? 1 : 0), fields, bytes);
  return closure;
}

Value pinned_from(Mutator& mutator, Info info, void* fields, std::size_t bytes) {
  if (is_thunk(info->kind)) {
    throw std::invalid_argument{absl::StrFormat(
        "thunkery: the thunk %s cannot be pinned, since it will be replaced by its value",
        info->name())};
  }
  const Address room =
      detail::claim_slowly(mutator, KeptFields{*info, fields}.values(), room_of(*info),
                           Placement::pinned, Interrupts::deferred);
  const Closure& closure = write_from(room, info, fields, bytes);
  detail::remember_fields(closure);
  return closure.value();
}

Value static_from(Info info, const void* fields, std::size_t bytes) {
  alignas(8) std::array<Word, 2 + InfoTable::mask_words> room{};
  return make_static_copy(write_from(address_of(room.data()), info, fields, bytes));
}

}  // namespace

THK_BEGIN_DECLARATIONS

bool thk_refuse_store(thk_value closure) {
  return called_from_c<bool>([&] { detail::throw_immutable(closure); });
}

bool thk_compare_and_swap(thk_mutator* mutator, thk_value closure, const thk_value* slot,
                          thk_value* expected, thk_value desired) {
  Value held = std::exchange(*expected, thk_failed_value());
  return called_from_c<bool>([&] {
    const bool swapped = compare_and_swap_slot(
        from_c(mutator), closure, *reinterpret_cast<const Value*>(slot), held, desired);
    *expected = held;
    return swapped;
  });
}

bool thk_copy(thk_mutator* mutator, thk_value array, size_t start, const thk_value* source,
              size_t count) {
  return called_from_c<bool>([&] {
    copy(from_c(mutator), any_array(array), start, {reinterpret_cast<const Value*>(source), count});
  });
}

bool thk_fill(thk_mutator* mutator, thk_value array, size_t start, size_t count, thk_value value) {
  return called_from_c<bool>([&] { fill(from_c(mutator), any_array(array), start, count, value); });
}

[[gnu::noinline]] thk_value thk_make_array(thk_mutator* mutator, size_t length, thk_value element,
                                           thk_placement placement) {
  return safe_point_from_c<thk_value>(
      mutator, [&] { return make_array(from_c(mutator), length, element, from_c(placement)); });
}

[[gnu::noinline]] thk_value thk_make_bytes(thk_mutator* mutator, const void* data, size_t length,
                                           thk_placement placement) {
  return safe_point_from_c<thk_value>(mutator, [&] {
    return data != nullptr ? make_bytes(from_c(mutator), {static_cast<const char*>(data), length},
                                        from_c(placement))
                           : make_raw_array<char>(from_c(mutator), length, from_c(placement));
  });
}

thk_info thk_make_table(const thk_table_spec* spec) {
  return called_from_c<thk_info>([&] { return make_table(spec_from(*given(spec, "a spec"))); });
}

[[gnu::noinline]] thk_value thk_make_closure(thk_mutator* mutator, thk_info info, thk_value* values,
                                             size_t count, const void* raw, size_t raw_bytes,
                                             thk_placement placement) {
  return safe_point_from_c<thk_value>(mutator, [&] {
    return make_closure(from_c(mutator), checked(info), from_c(values, count),
                        {static_cast<const std::byte*>(raw), raw_bytes}, from_c(placement));
  });
}

[[gnu::noinline]] thk_blank thk_make_blank(thk_mutator* mutator, thk_info info, size_t size) {
  return safe_point_from_c<thk_blank>(mutator, [&] {
    const Blank blank = make_blank(from_c(mutator), checked(info), size);
    return thk_blank{blank.closure->value(), reinterpret_cast<thk_value*>(blank.fields)};
  });
}

bool thk_change_constructor(thk_mutator* mutator, thk_value closure, thk_info info) {
  return called_from_c<bool>([&] { change_constructor(from_c(mutator), closure, checked(info)); });
}

bool thk_shrink(thk_mutator* mutator, thk_value closure, size_t length) {
  return called_from_c<bool>([&] { shrink(from_c(mutator), closure, length); });
}

thk_info thk_register_table(const void* end) {
  return called_from_c<thk_info>([&] { return register_table(end); });
}

thk_value thk_register_static(const void* closure) {
  return called_from_c<thk_value>(
      [&] { return register_static(*static_cast<const Closure*>(given(closure, "a closure"))); });
}

thk_value thk_make_static_bytes(const void* data, size_t length) {
  return called_from_c<thk_value>([&] {
    return make_static_bytes({static_cast<const char*>(given(data, length)), length});
  });
}

thk_info thk_register_declared(const void* end, const thk_data_table* expected) {
  return detail::register_at_start(end, std::bit_cast<InfoTable>(expected->table),
                                   expected->details.name);
}

[[gnu::noinline]] bool thk_reserve_for(thk_mutator* mutator, thk_info info, void* fields) {
  return safe_point_from_c<bool>(mutator, [&] {
    const InfoTable& table = *Info{info};
    const KeptFields kept{table, fields};
    if (table.kind == Kind::frame) {
      detail::push_slowly(from_c(mutator), kept.values(), Closure::words_for(table, 0) * word_size);
    } else {
      mutator->hp = detail::claim_slowly(from_c(mutator), kept.values(), room_of(table),
                                         Placement::movable, Interrupts::deferred);
    }
  });
}

[[gnu::noinline]] thk_value thk_make_immovable(thk_mutator* mutator, thk_info info, void* fields,
                                               size_t bytes) {
  if (mutator == nullptr)
    return called_from_c<thk_value>([&] { return static_from(info, fields, bytes); });
  return safe_point_from_c<thk_value>(
      mutator, [&] { return pinned_from(from_c(mutator), info, fields, bytes); });
}

[[gnu::noinline]] thk_step thk_claim_slowly(thk_mutator* mutator, thk_value thunk,
                                            bool gives_step) {
  return safe_point_from_c<thk_step>(mutator, [&] {
    const detail::Claim claim = detail::claim_thunk_slowly(
        from_c(mutator), thunk, gives_step ? thk_own.update_frame : thk_own.restart_frame);
    return Step{claim.won ? nullptr : detail::evaluate_slowly, claim.thunk};
  });
}

THK_END_DECLARATIONS

}  // namespace thunkery::inline THUNKERY_VARIANT
