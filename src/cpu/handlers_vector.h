// The table of vector handlers, which each simd_*.c builds for its own instruction set.
#pragma once

#include "handlers_alarm.h"
#include "handlers_float.h"
#include "handlers_image.h"
#include "handlers_integer.h"
#include "handlers_load.h"
#include "handlers_memory.h"
#include "handlers_transcendental.h"

// clang-format off
#define OF_TWO(name) {name}, {name##_1}, {name##_2}, {name##_3}
#define OF_THREE(name) OF_TWO(name), {name##_4}, {name##_5}, {name##_6}, {name##_7}
// clang-format on

HandlerTable HANDLERS = {
    [K_MOVE] = {move32},
    [K_SPLAT] = {splat32},
    [UOP_UMULHI] = {umulhi32},
    [UOP_SMULHI] = {smulhi32},
    [UOP_AND] = {and32},
    [K_AND_NOT] = {and_not32},
    [UOP_OR] = {or32},
    [UOP_XOR] = {xor32},
    [UOP_NOT] = {not32},
    [UOP_POPCOUNT] = {popcount32},
    [UOP_BITREV] = {bitrev32},
    [UOP_FIND_LSB] = {find_lsb32},
    [UOP_FIND_MSB] = {find_msb32},
    [UOP_SELECT] = {select32},
    [UOP_ADD] = {add32, add64},
    [UOP_SUB] = {sub32, sub64},
    [UOP_MUL] = {mul32, mul64},
    [UOP_SHL] = {shl32, shl64},
    [UOP_SHR] = {shr32, shr64},
    [UOP_SAR] = {sar32, sar64},
    [K_SHL_BY] = {shl_by32, shl_by64},
    [K_SHR_BY] = {shr_by32, shr_by64},
    [K_SAR_BY] = {sar_by32, sar_by64},
    [UOP_UMIN] = {umin32, umin64},
    [UOP_UMAX] = {umax32, umax64},
    [UOP_SMIN] = {smin32, smin64},
    [UOP_SMAX] = {smax32, smax64},
    [UOP_EQ] = {eq32, eq64},
    [UOP_NE] = {ne32, ne64},
    [UOP_ULT] = {ult32, ult64},
    [UOP_ULE] = {ule32, ule64},
    [UOP_SLT] = {slt32, slt64},
    [UOP_SLE] = {sle32, sle64},

    [K_FSUB] = {fsub32},
    [UOP_FMAD] = {fmad32},
    [K_FADD_FTZ] = OF_TWO(fadd_ftz32),
    [K_FSUB_FTZ] = OF_TWO(fsub_ftz32),
    [K_FMUL_FTZ] = OF_TWO(fmul_ftz32),
    [K_FMA_FTZ] = OF_THREE(fma_ftz32),
    [K_FMAD_FTZ] = OF_THREE(fmad_ftz32),
    [K_FMA_FTZ_OUT] = {fma_ftz_out32},
    [K_FLUSH] = {flush32},
    [UOP_FMIN] = {fmin32},
    [UOP_FMAX] = {fmax32},
    [UOP_FRCP] = {rcp32},
    [UOP_FSQRT] = {sqrt32},
    [UOP_FRSQ] = {rsq32},
    [UOP_FEXP2] = {exp2_32},
    [UOP_FLOG2] = {log2_32},
    [UOP_FSIN] = {sine32},
    [UOP_FCOS] = {cosine32},
    [UOP_FADD] = {fadd32, fadd64},
    [UOP_FMUL] = {fmul32, fmul64},
    [UOP_FMA] = {fma32, fma64},
    [K_ROUND_EVEN] = {round_even32, round_even64},
    [K_ROUND_UP] = {round_up32, round_up64},
    [K_ROUND_DOWN] = {round_down32, round_down64},
    [K_ROUND_ZERO] = {round_zero32, round_zero64},
    [UOP_FROM_INT] = {from_signed32, from_signed64},
    [K_FROM_UNSIGNED] = {from_unsigned32, from_unsigned64},
    [UOP_TO_INT] = {to_signed32, to_signed64},
    [K_TO_UNSIGNED] = {to_unsigned32, to_unsigned64},
    [K_FLESS] = {fless32, fless64},
    [K_FLESS_EQUAL] = {fless_equal32, fless_equal64},
    [K_FEQUAL] = {fequal32, fequal64},
    [K_FUNEQUAL] = {funequal32, funequal64},
    [K_FORDERED] = {fordered32, fordered64},
    [UOP_FCONVERT] = {narrow, widen},

    [K_EXIT_IF_DENORMAL] = {exit_if_denormal},
    [K_ADD_CARRY] = {add_carry},
    [UOP_LANE] = {lane32},
    [UOP_SHUFFLE] = {shuffle},
    [UOP_SCATTER] = {scatter},
    [UOP_GET_VECTOR_AT] = {get_indexed},
    [UOP_SET_VECTOR_AT] = {set_indexed},
    [UOP_LOAD] = {load_memory},
    [UOP_STORE] = {store_memory},
    [UOP_ATOMIC] = {update_memory},
    [UOP_IMAGE] = {read_image},
};
