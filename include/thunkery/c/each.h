// Macros over lists.
#pragma once

#include "thunkery/core/language.h"

// THK_EACH(macro, context, skipped, a, b) is `macro(context, a) macro(context, b)`, for up to 30.
// C11 cannot pass an empty list, so each list starts with something that is not one of its items.
// clang-format off
#define THK_FIRST(...) THK_FIRST_OF(__VA_ARGS__, ~)
#define THK_FIRST_OF(first, ...) first
#define THK_COUNT(...) THK_THIRTY_SECOND(__VA_ARGS__, 30, 29, 28, 27, 26, 25, 24, 23, 22, 21, 20, 19, 18, 17, 16, 15, 14, 13, 12, 11, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1, 0, ~)
#define THK_THIRTY_SECOND(a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, r, s, t, u, v, w, x, y, z, A, B, C, D, E, F, ...) F
#define THK_EACH(macro, context, ...) THK_PASTE(THK_EACH, THK_COUNT(__VA_ARGS__))(macro, context, __VA_ARGS__, ~)
#define THK_EACH_0(m, c, ...)
#define THK_EACH_1(m, c, skipped, item, ...) m(c, item) THK_EACH_0(m, c, ~, __VA_ARGS__)
#define THK_EACH_2(m, c, skipped, item, ...) m(c, item) THK_EACH_1(m, c, ~, __VA_ARGS__)
#define THK_EACH_3(m, c, skipped, item, ...) m(c, item) THK_EACH_2(m, c, ~, __VA_ARGS__)
#define THK_EACH_4(m, c, skipped, item, ...) m(c, item) THK_EACH_3(m, c, ~, __VA_ARGS__)
#define THK_EACH_5(m, c, skipped, item, ...) m(c, item) THK_EACH_4(m, c, ~, __VA_ARGS__)
#define THK_EACH_6(m, c, skipped, item, ...) m(c, item) THK_EACH_5(m, c, ~, __VA_ARGS__)
#define THK_EACH_7(m, c, skipped, item, ...) m(c, item) THK_EACH_6(m, c, ~, __VA_ARGS__)
#define THK_EACH_8(m, c, skipped, item, ...) m(c, item) THK_EACH_7(m, c, ~, __VA_ARGS__)
#define THK_EACH_9(m, c, skipped, item, ...) m(c, item) THK_EACH_8(m, c, ~, __VA_ARGS__)
#define THK_EACH_10(m, c, skipped, item, ...) m(c, item) THK_EACH_9(m, c, ~, __VA_ARGS__)
#define THK_EACH_11(m, c, skipped, item, ...) m(c, item) THK_EACH_10(m, c, ~, __VA_ARGS__)
#define THK_EACH_12(m, c, skipped, item, ...) m(c, item) THK_EACH_11(m, c, ~, __VA_ARGS__)
#define THK_EACH_13(m, c, skipped, item, ...) m(c, item) THK_EACH_12(m, c, ~, __VA_ARGS__)
#define THK_EACH_14(m, c, skipped, item, ...) m(c, item) THK_EACH_13(m, c, ~, __VA_ARGS__)
#define THK_EACH_15(m, c, skipped, item, ...) m(c, item) THK_EACH_14(m, c, ~, __VA_ARGS__)
#define THK_EACH_16(m, c, skipped, item, ...) m(c, item) THK_EACH_15(m, c, ~, __VA_ARGS__)
#define THK_EACH_17(m, c, skipped, item, ...) m(c, item) THK_EACH_16(m, c, ~, __VA_ARGS__)
#define THK_EACH_18(m, c, skipped, item, ...) m(c, item) THK_EACH_17(m, c, ~, __VA_ARGS__)
#define THK_EACH_19(m, c, skipped, item, ...) m(c, item) THK_EACH_18(m, c, ~, __VA_ARGS__)
#define THK_EACH_20(m, c, skipped, item, ...) m(c, item) THK_EACH_19(m, c, ~, __VA_ARGS__)
#define THK_EACH_21(m, c, skipped, item, ...) m(c, item) THK_EACH_20(m, c, ~, __VA_ARGS__)
#define THK_EACH_22(m, c, skipped, item, ...) m(c, item) THK_EACH_21(m, c, ~, __VA_ARGS__)
#define THK_EACH_23(m, c, skipped, item, ...) m(c, item) THK_EACH_22(m, c, ~, __VA_ARGS__)
#define THK_EACH_24(m, c, skipped, item, ...) m(c, item) THK_EACH_23(m, c, ~, __VA_ARGS__)
#define THK_EACH_25(m, c, skipped, item, ...) m(c, item) THK_EACH_24(m, c, ~, __VA_ARGS__)
#define THK_EACH_26(m, c, skipped, item, ...) m(c, item) THK_EACH_25(m, c, ~, __VA_ARGS__)
#define THK_EACH_27(m, c, skipped, item, ...) m(c, item) THK_EACH_26(m, c, ~, __VA_ARGS__)
#define THK_EACH_28(m, c, skipped, item, ...) m(c, item) THK_EACH_27(m, c, ~, __VA_ARGS__)
#define THK_EACH_29(m, c, skipped, item, ...) m(c, item) THK_EACH_28(m, c, ~, __VA_ARGS__)
#define THK_EACH_30(m, c, skipped, item, ...) m(c, item) THK_EACH_29(m, c, ~, __VA_ARGS__)
// clang-format on
