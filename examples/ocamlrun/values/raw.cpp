#include "values/raw.hpp"

namespace ocamlrun {
namespace {

constexpr thunkery::PointersFirst one_raw_word{.raw_words = 1};

}  // namespace

const Info string_table = make_table("String", BlockTag::string, thunkery::BytesWithLength{});
const Info real_array_table =
    make_table("FloatArray", BlockTag::real_array, thunkery::BytesWithLength{});

template <>
const Info Box<double>::table = make_table("Float", BlockTag::real, one_raw_word);
template <>
const Info Box<Int32>::table = make_table("Int32", BlockTag::custom, one_raw_word);
template <>
const Info Box<Int64>::table = make_table("Int64", BlockTag::custom, one_raw_word);
template <>
const Info Box<Nativeint>::table = make_table("Nativeint", BlockTag::custom, one_raw_word);

}  // namespace ocamlrun
