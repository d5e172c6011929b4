#include "go_asm.h"
#include "textflag.h"

// Step.Run in step.go says what this computes. There is one loop for each width
// and depth. Y0-Y4 hold logits and Y5-Y9 sums.
//
//	AX step    BX term     CX agents left   DX end of the agent's terms
//	SI noise   DI next     R8-R10 past      R11 starts   R12 bias   R13 scratch

#define NARROW(M) M(0, Y0, Y5)
#define WIDE(M)   M(0, Y0, Y5); M(32, Y1, Y6); M(64, Y2, Y7); M(96, Y3, Y8); M(128, Y4, Y9)

#define COMMON(at, z, sum)   VADDPS at(R13), Y10, z
#define GROUP(at, z, sum)    VMULPS at(R13), Y10, Y11; VADDPS Y11, z, z
#define OPEN(at, z, sum)     VMOVUPS z, (Step_shift+at)(AX); VMOVUPS at(R13), sum
#define BEGIN(at, z, sum)    VADDPS at(SI), Y10, z; VADDPS (Step_shift+at)(AX), z, z
#define LAG0(at, z, sum)     VFMADD231PS at(R8)(R13*1), Y10, z
#define LAG1(at, z, sum)     VFMADD231PS at(R9)(R13*1), Y10, z
#define LAG2(at, z, sum)     VFMADD231PS at(R10)(R13*1), Y10, z
#define DECIDE(at, z, sum)   VANDPS Y14, z, z; VORPS Y15, z, z; VMOVUPS z, at(DI); VADDPS z, sum, sum
#define CLOSE(at, z, sum)    VMOVUPS sum, at(R13)

#define SUM(EACH, lag) \
	MOVQ         (Step_PastSum+24*lag)(AX), R13;  \
	VBROADCASTSS (Step_SumWeight+4*lag)(AX), Y10; \
	EACH(GROUP)
#define SUMS1(EACH) SUM(EACH, 0)
#define SUMS2(EACH) SUMS1(EACH); SUM(EACH, 1)
#define SUMS3(EACH) SUMS2(EACH); SUM(EACH, 2)

#define TERM1(EACH) VBROADCASTSS (Term_Weight+0)(BX), Y10; EACH(LAG0)
#define TERM2(EACH) TERM1(EACH); VBROADCASTSS (Term_Weight+4)(BX), Y10; EACH(LAG1)
#define TERM3(EACH) TERM2(EACH); VBROADCASTSS (Term_Weight+8)(BX), Y10; EACH(LAG2)

#define STEP(EACH, row, SUMS, TERM, agent, term) \
	MOVQ         Step_Shift(AX), R13;  \
	VBROADCASTSS Step_Common(AX), Y10; \
	EACH(COMMON);                      \
	SUMS(EACH);                        \
	MOVQ         Step_Sum(AX), R13;    \
	EACH(OPEN);                        \
agent:                                 \
	VBROADCASTSS (R12), Y10;           \
	EACH(BEGIN);                       \
	MOVLQZX      4(R11), DX;           \
	SHLQ         $4, DX;               \
	ADDQ         Step_Terms(AX), DX;   \
term:                                  \
	MOVLQZX      (BX), R13;            \
	IMULQ        $row, R13;            \
	TERM(EACH);                        \
	ADDQ         $Term__size, BX;      \
	CMPQ         BX, DX;               \
	JB           term;                 \
	EACH(DECIDE);                      \
	ADDQ         $row, SI;             \
	ADDQ         $row, DI;             \
	ADDQ         $4, R11;              \
	ADDQ         $4, R12;              \
	DECQ         CX;                   \
	JG           agent;                \
	MOVQ         Step_Sum(AX), R13;    \
	EACH(CLOSE);                       \
	VZEROUPPER;                        \
	RET

// func stepAVX2(s *Step)
TEXT ·stepAVX2(SB), NOSPLIT, $0-8
	MOVQ         s+0(FP), AX
	MOVQ         Step_Noise(AX), SI
	MOVQ         Step_Next(AX), DI
	MOVQ         (Step_Past+0)(AX), R8
	MOVQ         (Step_Past+24)(AX), R9
	MOVQ         (Step_Past+48)(AX), R10
	MOVQ         Step_Starts(AX), R11
	MOVQ         Step_Bias(AX), R12
	MOVQ         (Step_Bias+8)(AX), CX
	MOVLQZX      (R11), BX
	SHLQ         $4, BX
	ADDQ         Step_Terms(AX), BX
	VPBROADCASTD ·logisticConstants+36(SB), Y14
	VPBROADCASTD ·logisticConstants+40(SB), Y15

	CMPQ Step_Width(AX), $const_Lanes
	JEQ  narrow
	CMPQ Step_Depth(AX), $2
	JEQ  wide2
	JGT  wide3
	STEP(WIDE, 160, SUMS1, TERM1, agentWide1, termWide1)

wide2:
	STEP(WIDE, 160, SUMS2, TERM2, agentWide2, termWide2)

wide3:
	STEP(WIDE, 160, SUMS3, TERM3, agentWide3, termWide3)

narrow:
	CMPQ Step_Depth(AX), $2
	JEQ  narrow2
	JGT  narrow3
	STEP(NARROW, 32, SUMS1, TERM1, agentNarrow1, termNarrow1)

narrow2:
	STEP(NARROW, 32, SUMS2, TERM2, agentNarrow2, termNarrow2)

narrow3:
	STEP(NARROW, 32, SUMS3, TERM3, agentNarrow3, termNarrow3)
