// Generated code in miniature: it tells whether a request is waiting, from the limit mask.
#include <thunkery/abi.h>

// Where SML/NJ's compiler expected the mask, after its runtime had moved it.
#define HAND_COPIED_LIMIT_MASK 200

#define QUOTE(text) #text
#define FIELD(name, offset) QUOTE(name=offset)

	.section .rodata
	.globl generated_fingerprint, hand_copied_fingerprint
generated_fingerprint:
	.asciz THK_ABI_FINGERPRINT
hand_copied_fingerprint:
	.asciz FIELD(mutator_limit_mask, HAND_COPIED_LIMIT_MASK)

#ifdef __x86_64__
	.macro sees_a_request name, offset
	.globl \name
\name:
	cmpq $0, \offset(%rdi)
	sete %al
	ret
	.endm

	.text
	sees_a_request generated_sees_a_request, THK_ABI_MUTATOR_LIMIT_MASK
	sees_a_request hand_copied_sees_a_request, HAND_COPIED_LIMIT_MASK
#endif

	.section .note.GNU-stack, ""
