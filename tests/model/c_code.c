#include "tests/model/c_code.h"

typedef struct {
  thk_value first;
  thk_word raw;
  thk_value second;
} ModelRecord;
THK_CONSTRUCTOR(ModelRecord, 1, first, second);
THK_TABLE(ModelRecord);

thk_info model_record_info(void) { return THK_INFO(ModelRecord); }

thk_value model_make_record(thk_mutator* mutator, thk_value first, thk_word raw, thk_value second) {
  return THK_MAKE(mutator, ModelRecord, first, raw, second);
}

thk_value model_pin_record(thk_mutator* mutator, thk_value first, thk_word raw, thk_value second) {
  return THK_MAKE_PINNED(mutator, ModelRecord, first, raw, second);
}

thk_value model_put_record(thk_mutator* mutator, thk_value first, thk_word raw, thk_value second) {
  if (!THK_RESERVE(mutator, THK_BYTES(ModelRecord), first, second)) return thk_failed_value();
  return THK_PUT(mutator, ModelRecord, first, raw, second);
}

thk_value model_put_record_interruptibly(thk_mutator* mutator, thk_value first, thk_word raw,
                                         thk_value second) {
  if (!THK_RESERVE_INTERRUPTIBLY(mutator, THK_BYTES(ModelRecord), first, second))
    return thk_failed_value();
  return THK_PUT(mutator, ModelRecord, first, raw, second);
}

thk_value model_static_record(thk_value first, thk_word raw, thk_value second) {
  return THK_STATIC(ModelRecord, first, raw, second);
}

thk_value model_read_record(thk_value record) {
  const bool is_one = THK_IS(ModelRecord, record) && THK_MATCHES(ModelRecord, record) &&
                      (thk_has_tag(record, THK_TAG(ModelRecord)) || thk_has_tag(record, 0));
  return is_one ? THK_AS(ModelRecord, record)->second : thk_failed_value();
}

THK_NO_FIELDS(ModelPass);
THK_FRAME(ModelPass);
THK_ENTRY(ModelPass, mutator, value) {
  THK_POP(mutator, ModelPass);
  return thk_return(mutator, value);
}

typedef struct {
  thk_value target;
} ModelStepDelay;
THK_THUNK(ModelStepDelay, target);
THK_THUNK_ENTRY(ModelStepDelay, mutator, fields) {
  thk_value target = fields.target;
  if (!THK_RESERVE_STACK(mutator, THK_BYTES(ModelPass), target)) return thk_failed_step();
  THK_PUT_FRAME(mutator, ModelPass);
  if (thk_is_evaluated(target)) return thk_step_to(THK_CODE(ModelPass), target);
  return thk_evaluate(mutator, target);
}

typedef struct {
  thk_value target;
} ModelHandDelay;
THK_THUNK(ModelHandDelay, target);
THK_THUNK_COMPUTE(ModelHandDelay, mutator, fields) { return fields.target; }

thk_value model_make_delay(thk_mutator* mutator, thk_value target, bool gives_step) {
  if (gives_step) return THK_MAKE(mutator, ModelStepDelay, target);
  return THK_MAKE(mutator, ModelHandDelay, target);
}

thk_value model_put_selector(thk_mutator* mutator, thk_value selectee, uint16_t field) {
  if (!THK_RESERVE(mutator, THK_SELECTOR_BYTES, selectee)) return thk_failed_value();
  return thk_put_selector(mutator, selectee, field);
}

typedef struct {
  thk_value held;
} ModelGather;
THK_FUNCTION(ModelGather, 3, held);
THK_ENTRY(ModelGather, mutator, self) {
  const thk_value* arguments = thk_pop_arguments(mutator, 3);
  thk_value all[] = {THK_AS(ModelGather, self)->held, arguments[0], arguments[1], arguments[2]};
  const thk_value array = thk_make_closure(mutator, thk_own.array, all, 4, NULL, 0, THK_MOVABLE);
  return thk_return(mutator, array);
}

thk_info model_gather_info(void) { return THK_INFO(ModelGather); }

thk_value model_make_gather(thk_mutator* mutator, thk_value held) {
  return THK_MAKE(mutator, ModelGather, held);
}

thk_step model_call(thk_mutator* mutator, thk_value function, thk_value argument) {
  return THK_CALL(mutator, function, argument);
}

typedef struct {
  void* owner;
  const void* model;
  thk_value held;
} ModelDeliver;
THK_FRAME(ModelDeliver, held);
THK_ENTRY(ModelDeliver, mutator, value) {
  const ModelDeliver frame = THK_POP(mutator, ModelDeliver);
  if (!model_deliver(frame.owner, frame.model, frame.held)) return thk_failed_step();
  return thk_return(mutator, value);
}

bool model_push_delivery(thk_mutator* mutator, void* owner, const void* model, thk_value held) {
  return THK_PUSH(mutator, ModelDeliver, owner, model, held);
}

thk_value model_poll(thk_mutator* mutator, thk_value kept) {
  return THK_POLL(mutator, kept) ? kept : thk_failed_value();
}
