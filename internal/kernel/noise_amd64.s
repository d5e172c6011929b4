#include "textflag.h"

// Philox keeps a word in the low half of each 64-bit lane, where VPMULUDQ wants
// it. Y0-Y3 hold the four words of the even draws and Y4-Y7 of the odd ones.
// A round leaves the words in (b, c, d, a).
#define HALF(a, b, c, d) \
	VPMULUDQ Y8, a, a;    \
	VPMULUDQ Y9, c, c;    \
	VPXOR    Y10, b, b;   \
	VPXOR    Y11, d, d;   \
	VPSRLQ   $32, c, Y12; \
	VPSRLQ   $32, a, Y13; \
	VPXOR    Y12, b, b;   \
	VPXOR    Y13, d, d

#define KEYS(n) VPBROADCASTD (8*n)(BX), Y10; VPBROADCASTD (8*n+4)(BX), Y11
#define ROUND0(n) KEYS(n); HALF(Y0, Y1, Y2, Y3); HALF(Y4, Y5, Y6, Y7)
#define ROUND1(n) KEYS(n); HALF(Y1, Y2, Y3, Y0); HALF(Y5, Y6, Y7, Y4)
#define ROUND2(n) KEYS(n); HALF(Y2, Y3, Y0, Y1); HALF(Y6, Y7, Y4, Y5)
#define ROUND3(n) KEYS(n); HALF(Y3, Y0, Y1, Y2); HALF(Y7, Y4, Y5, Y6)

#define ROW(even, odd) \
	VPSLLQ   $32, odd, odd;         \
	VPBLENDD $0xAA, odd, even, odd; \
	VMOVDQU  odd, (DI);             \
	LEAQ     (DI)(DX*4), DI

// func philoxAVX2(dst *float32, key *Key, width, quads, draw, quad, round int)
TEXT ·philoxAVX2(SB), NOSPLIT, $0-56
	MOVQ         dst+0(FP), DI
	MOVQ         key+8(FP), BX
	MOVQ         width+16(FP), DX
	MOVQ         quads+24(FP), CX
	VPBROADCASTQ ·philoxConstants+32(SB), Y8
	VPBROADCASTQ ·philoxConstants+40(SB), Y9
	VPBROADCASTQ draw+32(FP), Y14
	VPADDQ       ·philoxConstants+0(SB), Y14, Y14
	VPBROADCASTQ quad+40(FP), Y15

quad:
	VPCMPEQD     Y12, Y12, Y12
	VMOVDQA      Y14, Y0
	VPSUBQ       Y12, Y14, Y4
	VMOVDQA      Y15, Y1
	VMOVDQA      Y15, Y5
	VPSUBQ       Y12, Y15, Y15
	VPBROADCASTQ round+48(FP), Y2
	VMOVDQA      Y2, Y6
	VPXOR        Y3, Y3, Y3
	VPXOR        Y7, Y7, Y7
	ROUND0(0); ROUND1(1); ROUND2(2); ROUND3(3); ROUND0(4)
	ROUND1(5); ROUND2(6); ROUND3(7); ROUND0(8); ROUND1(9)
	ROW(Y2, Y6); ROW(Y3, Y7); ROW(Y0, Y4); ROW(Y1, Y5)
	DECQ CX
	JG   quad
	VZEROUPPER
	RET

// The steps of logistic in noise.go, on four vectors at once. Y12-Y15 hold the
// constants of each step.
#define EACH4(M) M(0, Y0, Y4, Y8); M(32, Y1, Y5, Y9); M(64, Y2, Y6, Y10); M(96, Y3, Y7, Y11)
#define CONSTANT(n, y) VPBROADCASTD ·logisticConstants+(4*n)(SB), y

#define UNIFORM(at, u, a, e) VPANDN at(DI), Y15, u; VCVTDQ2PS u, u; VADDPS Y12, u, u; VSUBPS u, Y13, a
#define ALIGN(at, u, a, e)   VPSUBD u, a, e; VPADDD Y12, e, e; VPAND Y13, e, e; VPADDD e, u, u
#define RATIO(at, f, s, e)   VADDPS f, s, Y14; VSUBPS f, s, s; VDIVPS Y14, s, s; VCVTDQ2PS e, e; VMULPS Y12, e, e
#define SERIES(at, q, s, e) \
	VMULPS  s, s, q;           \
	CONSTANT(5, Y12);          \
	VMULPS  q, Y12, Y13;       \
	CONSTANT(6, Y12);          \
	VADDPS  Y12, Y13, Y13;     \
	VMULPS  q, Y13, Y13;       \
	CONSTANT(7, Y12);          \
	VADDPS  Y12, Y13, Y13;     \
	VMULPS  q, Y13, Y13;       \
	VADDPS  Y14, Y13, Y13;     \
	VMULPS  s, Y13, Y13;       \
	VADDPS  e, Y13, Y13;       \
	VPAND   at(DI), Y15, q;    \
	VPXOR   q, Y13, Y13;       \
	VMOVUPS Y13, at(DI)

// func logisticAVX2(x []float32)
TEXT ·logisticAVX2(SB), NOSPLIT, $0-24
	MOVQ x_base+0(FP), DI
	MOVQ x_len+8(FP), CX
	CONSTANT(9, Y15)

vectors:
	SUBQ $32, CX
	JL   done
	CONSTANT(0, Y12); CONSTANT(1, Y13)
	EACH4(UNIFORM)
	CONSTANT(2, Y12); CONSTANT(3, Y13)
	EACH4(ALIGN)
	CONSTANT(4, Y12)
	EACH4(RATIO)
	CONSTANT(8, Y14)
	EACH4(SERIES)
	ADDQ $128, DI
	JMP  vectors

done:
	VZEROUPPER
	RET
