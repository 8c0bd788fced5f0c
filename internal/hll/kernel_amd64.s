#include "textflag.h"

#define REGISTERS 16384
#define RANKS 64

// pairs copies each group's bytes 0 1 2 to 0 1 1 2, so that every 16-bit word
// holds two whole registers. The low lane is loaded from the start of 24 bytes
// and the high lane up to their end, which avoids reading past the value.
DATA pairs<>+0(SB)/8, $0x0504040302010100
DATA pairs<>+8(SB)/8, $0x0b0a0a0908070706
DATA pairs<>+16(SB)/8, $0x0908080706050504
DATA pairs<>+24(SB)/8, $0x0f0e0e0d0c0b0b0a
GLOBL pairs<>(SB), RODATA|NOPTR, $32

// BROADCAST repeats 32 bits across Y, whose low half is X.
#define BROADCAST(BITS, X, Y) \
	MOVL         $BITS, AX \
	VMOVD        AX, X     \
	VPBROADCASTD X, Y

// MERGE_32 merges the Nth 32 registers from SI into DI. Even words have their
// pair in the low 12 bits and odd words in the high 12. The multiplication
// lines them up, and the shifts then move each register to its byte.
#define MERGE_32(N) \
	VMOVDQU     (24*N)(SI), X0           \
	VINSERTI128 $1, (24*N+8)(SI), Y0, Y0 \
	VPSHUFB     Y8, Y0, Y0               \
	VPMULLW     Y9, Y0, Y0               \
	VPSRLW      $2, Y0, Y1               \
	VPSRLW      $4, Y0, Y0               \
	VPAND       Y10, Y0, Y0              \
	VPAND       Y11, Y1, Y1              \
	VPOR        Y1, Y0, Y0               \
	VPMAXUB     (32*N)(DI), Y0, Y0       \
	VMOVDQU     Y0, (32*N)(DI)

// func mergeAVX2(dst *registers, src *packed)
TEXT ·mergeAVX2(SB), NOSPLIT, $0-16
	MOVQ    dst+0(FP), DI
	MOVQ    src+8(FP), SI
	LEAQ    REGISTERS(DI), DX
	VMOVDQU pairs<>(SB), Y8
	BROADCAST(0x00010010, X9, Y9)
	BROADCAST(0x003f003f, X10, Y10)
	BROADCAST(0x3f003f00, X11, Y11)

stride:
	MERGE_32(0)
	MERGE_32(1)
	MERGE_32(2)
	MERGE_32(3)
	ADDQ $96, SI
	ADDQ $128, DI
	CMPQ DI, DX
	JNE  stride
	VZEROUPPER
	RET

// COUNT_32 adds one to each byte of SUM whose register has the rank in Y8.
// A byte of SUM sees 128 registers in a pass, so it cannot overflow.
#define COUNT_32(N, SUM) \
	VPCMPEQB (32*N)(AX), Y8, Y4 \
	VPSUBB   Y4, SUM, SUM

// The tally makes a pass for each rank until every register is accounted for.
// That is about 20 passes, at 32 registers an instruction.
//
//	BX  the rank, also in each byte of Y8
//	CX  registers not yet counted
//
// func tallyAVX2(h *histogram, r *registers)
TEXT ·tallyAVX2(SB), NOSPLIT, $0-16
	MOVQ  h+0(FP), DI
	MOVQ  r+8(FP), SI
	LEAQ  REGISTERS(SI), DX
	XORL  BX, BX
	MOVL  $REGISTERS, CX
	VPXOR Y9, Y9, Y9

rank:
	VMOVD        BX, X8
	VPBROADCASTB X8, Y8
	VPXOR        Y0, Y0, Y0
	VPXOR        Y1, Y1, Y1
	VPXOR        Y2, Y2, Y2
	VPXOR        Y3, Y3, Y3
	MOVQ         SI, AX

stride:
	COUNT_32(0, Y0)
	COUNT_32(1, Y1)
	COUNT_32(2, Y2)
	COUNT_32(3, Y3)
	ADDQ $128, AX
	CMPQ AX, DX
	JNE  stride

	VPSADBW      Y9, Y0, Y0
	VPSADBW      Y9, Y1, Y1
	VPSADBW      Y9, Y2, Y2
	VPSADBW      Y9, Y3, Y3
	VPADDQ       Y1, Y0, Y0
	VPADDQ       Y3, Y2, Y2
	VPADDQ       Y2, Y0, Y0
	VEXTRACTI128 $1, Y0, X1
	VPADDQ       X1, X0, X0
	VPSRLDQ      $8, X0, X1
	VPADDQ       X1, X0, X0
	VMOVD        X0, AX
	MOVL         AX, (DI)(BX*4)
	SUBL         AX, CX
	JEQ          done
	INCL         BX
	CMPL         BX, $RANKS
	JLT          rank

done:
	VZEROUPPER
	RET
