#include "textflag.h"

// A block's column is 256 bytes: eight vectors of four rows. See matrix.go for
// what each function computes.

#define EACH8(M) M(0, Y0); M(32, Y1); M(64, Y2); M(96, Y3); M(128, Y4); M(160, Y5); M(192, Y6); M(224, Y7)

#define ZERO(at, y)   VXORPD y, y, y
#define ADDX(at, y)   VFMADD231PD at(SI), Y8, y
#define STORE(at, y)  VMOVUPD y, at(DI)
#define LOAD(at, y)   VMOVUPD at(BX), y
#define SCALE(at, y)  VMULPD at(R9), y, y

// DOT adds the products of Y0-Y7 with the column at SI to the Sum at DI, and
// moves both on.
#define DOT \
	VMOVUPD     (DI), Y8;         \
	VMULPD      (SI), Y0, Y9;     \
	VFMADD231PD 32(SI), Y1, Y8;   \
	VFMADD231PD 64(SI), Y2, Y9;   \
	VFMADD231PD 96(SI), Y3, Y8;   \
	VFMADD231PD 128(SI), Y4, Y9;  \
	VFMADD231PD 160(SI), Y5, Y8;  \
	VFMADD231PD 192(SI), Y6, Y9;  \
	VFMADD231PD 224(SI), Y7, Y8;  \
	VADDPD      Y8, Y9, Y8;       \
	VMOVUPD     Y8, (DI);         \
	ADDQ        $256, SI;         \
	ADDQ        $32, DI

// func linearAVX2(z, x, w []float64)
TEXT ·linearAVX2(SB), NOSPLIT, $0-72
	MOVQ z_base+0(FP), DI
	MOVQ z_len+8(FP), CX
	MOVQ x_base+24(FP), SI
	MOVQ w_base+48(FP), BX
	MOVQ w_len+56(FP), DX

block:
	SUBQ $32, CX
	JL   done
	EACH8(ZERO)
	XORQ AX, AX

column:
	VBROADCASTSD (BX)(AX*8), Y8
	EACH8(ADDX)
	ADDQ $256, SI
	INCQ AX
	CMPQ AX, DX
	JL   column
	EACH8(STORE)
	ADDQ $256, DI
	JMP  block

done:
	VZEROUPPER
	RET

// func projectAVX2(sums []Sum, x, r []float64)
TEXT ·projectAVX2(SB), NOSPLIT, $0-72
	MOVQ x_base+24(FP), SI
	MOVQ r_base+48(FP), BX
	MOVQ r_len+56(FP), CX

block:
	SUBQ $32, CX
	JL   done
	EACH8(LOAD)
	MOVQ sums_base+0(FP), DI
	MOVQ sums_len+8(FP), AX

column:
	DOT
	DECQ AX
	JG   column
	ADDQ $256, BX
	JMP  block

done:
	VZEROUPPER
	RET

// func gramAVX2(sums []Sum, x, v []float64, cols int)
TEXT ·gramAVX2(SB), NOSPLIT, $0-80
	MOVQ x_base+24(FP), R9
	MOVQ v_base+48(FP), BX
	MOVQ v_len+56(FP), CX

block:
	SUBQ $32, CX
	JL   done
	MOVQ R9, R8
	MOVQ sums_base+0(FP), DI
	XORQ DX, DX

row:
	EACH8(LOAD)
	EACH8(SCALE)
	MOVQ R8, SI
	INCQ DX
	MOVQ DX, AX

column:
	DOT
	DECQ AX
	JG   column
	ADDQ $256, R9
	CMPQ DX, cols+72(FP)
	JL   row
	ADDQ $256, BX
	JMP  block

done:
	VZEROUPPER
	RET

// Offsets into the constants of matrix_amd64.go.
#define LIMIT  ·expConstants+0(SB)
#define LOG2E  ·expConstants+8(SB)
#define ROUND  ·expConstants+16(SB)
#define LN2    ·expConstants+24(SB)
#define ONE    ·expSeries+0(SB)

// Four vectors are worked on at once, to hide latency. Each has three registers.
#define EACH4(M) M(0, Y0, Y4, Y8); M(32, Y1, Y5, Y9); M(64, Y2, Y6, Y10); M(96, Y3, Y7, Y11)

#define CLAMP(at, x, k, e)    VMINPD Y12, x, x; VMAXPD Y13, x, x
#define NEAREST(at, x, k, e)  VMOVAPD Y14, k; VFMADD231PD Y12, x, k; VSUBPD Y14, k, e; VFNMADD231PD Y13, e, x
#define START(at, x, k, e)    VMOVAPD Y12, e
#define HORNER(at, x, k, e)   VFMADD213PD Y12, x, e
#define POWER(at, x, k, e)    VPSLLQ $52, k, k; VPADDQ k, e, e
#define TERM(series, n)       VBROADCASTSD series+(8*n)(SB), Y12; EACH4(HORNER)

// EXP sets e = exp(x) as 2^k·exp(x − k·ln 2), with x clamped to ±700. It
// leaves 1 in Y12 and 0 in Y15.
#define EXP \
	VXORPD       Y15, Y15, Y15;          \
	VBROADCASTSD LIMIT, Y12;             \
	VSUBPD       Y12, Y15, Y13;          \
	EACH4(CLAMP);                        \
	VBROADCASTSD LOG2E, Y12;             \
	VBROADCASTSD LN2, Y13;               \
	VBROADCASTSD ROUND, Y14;             \
	EACH4(NEAREST);                      \
	VBROADCASTSD ·expSeries+88(SB), Y12; \
	EACH4(START);                        \
	TERM(·expSeries, 10); TERM(·expSeries, 9); TERM(·expSeries, 8); TERM(·expSeries, 7); \
	TERM(·expSeries, 6); TERM(·expSeries, 5); TERM(·expSeries, 4); TERM(·expSeries, 3);  \
	TERM(·expSeries, 2); TERM(·expSeries, 1); TERM(·expSeries, 0);                       \
	EACH4(POWER)

#define NEGATE(at, x, k, e) VSUBPD at(SI)(AX*8), Y15, x
#define RESIDUAL(at, p, np, e) \
	VADDPD  Y12, e, p;           \
	VDIVPD  p, Y12, p;           \
	VMULPD  at(DX)(AX*8), p, np; \
	VMULPD  p, e, e;             \
	VMULPD  np, e, e;            \
	VSUBPD  at(BX)(AX*8), np, p; \
	VMOVUPD p, at(SI)(AX*8);     \
	VMOVUPD e, at(DI)(AX*8)

// func residualsAVX2(z, curvature, up, total []float64)
TEXT ·residualsAVX2(SB), NOSPLIT, $0-96
	MOVQ   z_base+0(FP), SI
	MOVQ   z_len+8(FP), CX
	MOVQ   curvature_base+24(FP), DI
	MOVQ   up_base+48(FP), BX
	MOVQ   total_base+72(FP), DX
	XORQ   AX, AX
	VXORPD Y15, Y15, Y15

rows:
	SUBQ $16, CX
	JL   done
	EACH4(NEGATE)
	EXP
	EACH4(RESIDUAL)
	ADDQ $16, AX
	JMP  rows

done:
	VZEROUPPER
	RET

// ln(1+e) = 2·atanh(s) with s = e/(2+e), which is at most 1/3.
#define FOLD(at, x, k, e)  VMINPD at(SI)(AX*8), x, x
#define RATIO(at, x, s, e) VADDPD Y13, e, s; VDIVPD s, e, s; VMULPD s, s, x
#define LOSS(at, x, s, e) \
	VMULPD      s, e, e;              \
	VMOVUPD     at(DX)(AX*8), s;      \
	VMULPD      s, e, e;              \
	VSUBPD      at(BX)(AX*8), s, s;   \
	VMAXPD      at(SI)(AX*8), Y15, x; \
	VFMADD231PD s, x, e;              \
	VMINPD      at(SI)(AX*8), Y15, x; \
	VFNMADD231PD at(BX)(AX*8), x, e;  \
	VADDPD      e, Y14, Y14

// func logLossAVX2(sum *Sum, z, up, total []float64)
TEXT ·logLossAVX2(SB), NOSPLIT, $0-80
	MOVQ   sum+0(FP), DI
	MOVQ   z_base+8(FP), SI
	MOVQ   z_len+16(FP), CX
	MOVQ   up_base+32(FP), BX
	MOVQ   total_base+56(FP), DX
	XORQ   AX, AX
	VXORPD Y15, Y15, Y15

rows:
	SUBQ $16, CX
	JL   done
	EACH4(NEGATE)
	EACH4(FOLD)
	EXP
	VADDPD Y12, Y12, Y13
	EACH4(RATIO)
	VBROADCASTSD ·atanhSeries+104(SB), Y12
	EACH4(START)
	TERM(·atanhSeries, 12); TERM(·atanhSeries, 11); TERM(·atanhSeries, 10); TERM(·atanhSeries, 9)
	TERM(·atanhSeries, 8); TERM(·atanhSeries, 7); TERM(·atanhSeries, 6); TERM(·atanhSeries, 5)
	TERM(·atanhSeries, 4); TERM(·atanhSeries, 3); TERM(·atanhSeries, 2); TERM(·atanhSeries, 1)
	TERM(·atanhSeries, 0)
	VMOVUPD (DI), Y14
	EACH4(LOSS)
	VMOVUPD Y14, (DI)
	ADDQ    $16, AX
	JMP     rows

done:
	VZEROUPPER
	RET

// An integer below 2^52, ORed into the mantissa of 2^52, is that float plus 2^52.
#define FIELD(at, key) \
	VPSRLVQ     Y8, key, Y13;  \
	VPAND       Y9, Y13, Y13;  \
	VPOR        Y12, Y13, Y13; \
	VSUBPD      Y12, Y13, Y13; \
	VFMADD213PD Y11, Y10, Y13; \
	VMOVUPD     Y13, at(DI)

// func unpackAVX2(x []float64, keys []uint64, fields []Field)
TEXT ·unpackAVX2(SB), NOSPLIT, $0-72
	MOVQ         x_base+0(FP), DI
	MOVQ         keys_base+24(FP), BX
	MOVQ         keys_len+32(FP), CX
	VBROADCASTSD ·expConstants+32(SB), Y12

block:
	SUBQ $32, CX
	JL   done
	EACH8(LOAD)
	MOVQ fields_base+48(FP), SI
	MOVQ fields_len+56(FP), AX

column:
	VPBROADCASTQ (SI), Y8
	VPBROADCASTQ 8(SI), Y9
	VBROADCASTSD 16(SI), Y10
	VBROADCASTSD 24(SI), Y11
	EACH8(FIELD)
	ADDQ $32, SI
	ADDQ $256, DI
	DECQ AX
	JG   column
	ADDQ $256, BX
	JMP  block

done:
	VZEROUPPER
	RET

#define WIDEN(at, y) VMINPD at(SI), Y8, Y8; VMAXPD at(SI), Y9, Y9

// func widenAVX2(ranges []Range, x []float64)
TEXT ·widenAVX2(SB), NOSPLIT, $0-48
	MOVQ x_base+24(FP), SI
	MOVQ x_len+32(FP), CX
	LEAQ (SI)(CX*8), CX

block:
	CMPQ SI, CX
	JAE  done
	MOVQ ranges_base+0(FP), DI
	MOVQ ranges_len+8(FP), AX

column:
	VMOVUPD (DI), Y8
	VMOVUPD 32(DI), Y9
	EACH8(WIDEN)
	VMOVUPD Y8, (DI)
	VMOVUPD Y9, 32(DI)
	ADDQ    $256, SI
	ADDQ    $64, DI
	DECQ    AX
	JG      column
	JMP     block

done:
	VZEROUPPER
	RET
