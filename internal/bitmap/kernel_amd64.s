#include "textflag.h"

// Every fold is the same loop around a different instruction. For each
// stride of the block: load the first source into four registers, fold in each
// other source, store to dst, and add the registers' set bits to a running sum.
//
//	DI  dst               AX  byte offset of the stride
//	SI  sources           BX  index of a source
//	CX  len(sources)      DX  that source
//
// The running sum is four or eight 64-bit lanes in vector register 15.

#define BLOCK_BYTES 8192

// FOLD folds one stride of every source into A, B, C and D, of WIDTH bytes
// each, and stores them.
#define FOLD(MOVE, OP, WIDTH, A, B, C, D) \
	MOVQ (SI), DX                  \
	MOVE (0*WIDTH)(DX)(AX*1), A    \
	MOVE (1*WIDTH)(DX)(AX*1), B    \
	MOVE (2*WIDTH)(DX)(AX*1), C    \
	MOVE (3*WIDTH)(DX)(AX*1), D    \
	MOVQ $1, BX                    \
	JMP  more                      \
source:                            \
	MOVQ (SI)(BX*8), DX            \
	OP   (0*WIDTH)(DX)(AX*1), A, A \
	OP   (1*WIDTH)(DX)(AX*1), B, B \
	OP   (2*WIDTH)(DX)(AX*1), C, C \
	OP   (3*WIDTH)(DX)(AX*1), D, D \
	INCQ BX                        \
more:                              \
	CMPQ BX, CX                    \
	JLT  source                    \
	MOVE A, (0*WIDTH)(DI)(AX*1)    \
	MOVE B, (1*WIDTH)(DI)(AX*1)    \
	MOVE C, (2*WIDTH)(DI)(AX*1)    \
	MOVE D, (3*WIDTH)(DI)(AX*1)

// SUM_LANES leaves the sum of Y15's lanes in AX.
#define SUM_LANES \
	VEXTRACTI128 $1, Y15, X0 \
	VPADDQ       X0, X15, X0 \
	VPSRLDQ      $8, X0, X1  \
	VPADDQ       X1, X0, X0  \
	VMOVQ        X0, AX      \
	VZEROUPPER

#define KERNEL_AVX512(OP) \
	XORQ          AX, AX                   \
	VPXORQ        Z15, Z15, Z15            \
stride:                                    \
	FOLD(VMOVDQU64, OP, 64, Z0, Z1, Z2, Z3) \
	VPOPCNTQ      Z0, Z0                   \
	VPOPCNTQ      Z1, Z1                   \
	VPOPCNTQ      Z2, Z2                   \
	VPOPCNTQ      Z3, Z3                   \
	VPADDQ        Z0, Z1, Z0               \
	VPADDQ        Z2, Z3, Z2               \
	VPADDQ        Z0, Z2, Z0               \
	VPADDQ        Z0, Z15, Z15             \
	ADDQ          $256, AX                 \
	CMPQ          AX, $BLOCK_BYTES         \
	JLT           stride                   \
	VEXTRACTI64X4 $1, Z15, Y0              \
	VPADDQ        Y0, Y15, Y15             \
	SUM_LANES

// AVX2 cannot count bits, so it looks each half of a byte up in this table.
DATA nibbleCounts<>+0(SB)/8, $0x0302020102010100
DATA nibbleCounts<>+8(SB)/8, $0x0403030203020201
GLOBL nibbleCounts<>(SB), RODATA|NOPTR, $16

DATA lowNibble<>+0(SB)/1, $0x0f
GLOBL lowNibble<>(SB), RODATA|NOPTR, $1

// BEGIN_COUNTING clears the running sum, loads those two, and keeps a zero in Y12.
#define BEGIN_COUNTING \
	VPXOR          Y15, Y15, Y15           \
	VBROADCASTI128 nibbleCounts<>(SB), Y14 \
	VPBROADCASTB   lowNibble<>(SB), Y13    \
	VPXOR          Y12, Y12, Y12

// COUNT_BYTES replaces each byte of R with its number of set bits.
#define COUNT_BYTES(R) \
	VPSRLW  $4, R, Y4   \
	VPAND   Y13, R, R   \
	VPAND   Y13, Y4, Y4 \
	VPSHUFB R, Y14, R   \
	VPSHUFB Y4, Y14, Y4 \
	VPADDB  Y4, R, R

#define KERNEL_AVX2(OP) \
	XORQ           AX, AX                 \
	BEGIN_COUNTING                        \
stride:                                   \
	FOLD(VMOVDQU, OP, 32, Y0, Y1, Y2, Y3) \
	COUNT_BYTES(Y0)                       \
	COUNT_BYTES(Y1)                       \
	COUNT_BYTES(Y2)                       \
	COUNT_BYTES(Y3)                       \
	VPADDB         Y0, Y1, Y0             \
	VPADDB         Y2, Y3, Y2             \
	VPADDB         Y0, Y2, Y0             \
	VPSADBW        Y12, Y0, Y0            \
	VPADDQ         Y0, Y15, Y15           \
	ADDQ           $128, AX               \
	CMPQ           AX, $BLOCK_BYTES       \
	JLT            stride                 \
	SUM_LANES

TEXT ·orAVX512(SB), NOSPLIT, $0-36
	MOVQ dst+0(FP), DI
	MOVQ sources_base+8(FP), SI
	MOVQ sources_len+16(FP), CX
	KERNEL_AVX512(VPORQ)
	MOVL AX, ret+32(FP)
	RET

TEXT ·andAVX512(SB), NOSPLIT, $0-36
	MOVQ dst+0(FP), DI
	MOVQ sources_base+8(FP), SI
	MOVQ sources_len+16(FP), CX
	KERNEL_AVX512(VPANDQ)
	MOVL AX, ret+32(FP)
	RET

TEXT ·xorAVX512(SB), NOSPLIT, $0-36
	MOVQ dst+0(FP), DI
	MOVQ sources_base+8(FP), SI
	MOVQ sources_len+16(FP), CX
	KERNEL_AVX512(VPXORQ)
	MOVL AX, ret+32(FP)
	RET

TEXT ·notAndAVX512(SB), NOSPLIT, $0-36
	MOVQ dst+0(FP), DI
	MOVQ sources_base+8(FP), SI
	MOVQ sources_len+16(FP), CX
	KERNEL_AVX512(VPANDNQ)
	MOVL AX, ret+32(FP)
	RET

TEXT ·orAVX2(SB), NOSPLIT, $0-36
	MOVQ dst+0(FP), DI
	MOVQ sources_base+8(FP), SI
	MOVQ sources_len+16(FP), CX
	KERNEL_AVX2(VPOR)
	MOVL AX, ret+32(FP)
	RET

TEXT ·andAVX2(SB), NOSPLIT, $0-36
	MOVQ dst+0(FP), DI
	MOVQ sources_base+8(FP), SI
	MOVQ sources_len+16(FP), CX
	KERNEL_AVX2(VPAND)
	MOVL AX, ret+32(FP)
	RET

TEXT ·xorAVX2(SB), NOSPLIT, $0-36
	MOVQ dst+0(FP), DI
	MOVQ sources_base+8(FP), SI
	MOVQ sources_len+16(FP), CX
	KERNEL_AVX2(VPXOR)
	MOVL AX, ret+32(FP)
	RET

TEXT ·notAndAVX2(SB), NOSPLIT, $0-36
	MOVQ dst+0(FP), DI
	MOVQ sources_base+8(FP), SI
	MOVQ sources_len+16(FP), CX
	KERNEL_AVX2(VPANDN)
	MOVL AX, ret+32(FP)
	RET

// The meet kernels store no block, only a bit for each word of the intersection.
//
//	SI  a        DI  the next marks
//	DX  b        AX  byte offset of the stride

// MEET_AVX512 counts and marks the N-th eight words of a stride.
#define MEET_AVX512(N) \
	VMOVDQU64 (N*64)(SI)(AX*1), Z0     \
	VPANDQ    (N*64)(DX)(AX*1), Z0, Z0 \
	VPTESTMQ  Z0, Z0, K1               \
	KMOVB     K1, N(DI)                \
	VPOPCNTQ  Z0, Z0                   \
	VPADDQ    Z0, Z15, Z15

TEXT ·meetAVX512(SB), NOSPLIT, $0-28
	MOVQ   a+0(FP), SI
	MOVQ   b+8(FP), DX
	MOVQ   marked+16(FP), DI
	XORQ   AX, AX
	VPXORQ Z15, Z15, Z15

stride:
	MEET_AVX512(0)
	MEET_AVX512(1)
	MEET_AVX512(2)
	MEET_AVX512(3)
	ADDQ $4, DI
	ADDQ $256, AX
	CMPQ AX, $BLOCK_BYTES
	JLT  stride

	VEXTRACTI64X4 $1, Z15, Y0
	VPADDQ        Y0, Y15, Y15
	SUM_LANES
	MOVL          AX, ret+24(FP)
	RET

// MEET_AVX2 counts the N-th four words of a stride into the bytes of R, and
// marks in EMPTY those that are zero.
#define MEET_AVX2(N, R, EMPTY) \
	VMOVDQU   (N*32)(SI)(AX*1), R    \
	VPAND     (N*32)(DX)(AX*1), R, R \
	VPCMPEQQ  Y12, R, Y4             \
	VMOVMSKPD Y4, EMPTY              \
	COUNT_BYTES(R)

TEXT ·meetAVX2(SB), NOSPLIT, $0-28
	MOVQ a+0(FP), SI
	MOVQ b+8(FP), DX
	MOVQ marked+16(FP), DI
	XORQ AX, AX
	BEGIN_COUNTING

stride:
	MEET_AVX2(0, Y0, BX)
	MEET_AVX2(1, Y1, CX)
	SHLL    $4, CX
	ORL     CX, BX
	NOTL    BX
	MOVB    BX, (DI)
	VPADDB  Y0, Y1, Y0
	VPSADBW Y12, Y0, Y0
	VPADDQ  Y0, Y15, Y15
	INCQ    DI
	ADDQ    $64, AX
	CMPQ    AX, $BLOCK_BYTES
	JLT     stride

	SUM_LANES
	MOVL AX, ret+24(FP)
	RET

// ADD_BITS is a full adder on one register's width, which leaves the new digit in D.
//
//	DI  digit    SI  a    AX  byte offset
//	BX  carry    DX  b
#define ADD_BITS(MOVE, AND, XOR, D, A, B, ONE) \
	MOVE (DI)(AX*1), D \
	MOVE (SI)(AX*1), A \
	MOVE (DX)(AX*1), B \
	XOR  A, B, ONE     \
	AND  A, B, A       \
	AND  D, ONE, B     \
	XOR  A, B, A       \
	XOR  D, ONE, D     \
	MOVE A, (BX)(AX*1) \
	MOVE D, (DI)(AX*1)

TEXT ·addAVX512(SB), NOSPLIT, $0-36
	MOVQ   digit+0(FP), DI
	MOVQ   carry+8(FP), BX
	MOVQ   a+16(FP), SI
	MOVQ   b+24(FP), DX
	XORQ   AX, AX
	VPXORQ Z15, Z15, Z15

stride:
	ADD_BITS(VMOVDQU64, VPANDQ, VPXORQ, Z0, Z1, Z2, Z3)
	VPOPCNTQ Z0, Z0
	VPADDQ   Z0, Z15, Z15
	ADDQ     $64, AX
	CMPQ     AX, $BLOCK_BYTES
	JLT      stride

	VEXTRACTI64X4 $1, Z15, Y0
	VPADDQ        Y0, Y15, Y15
	SUM_LANES
	MOVL          AX, ret+32(FP)
	RET

TEXT ·addAVX2(SB), NOSPLIT, $0-36
	MOVQ digit+0(FP), DI
	MOVQ carry+8(FP), BX
	MOVQ a+16(FP), SI
	MOVQ b+24(FP), DX
	XORQ AX, AX
	BEGIN_COUNTING

stride:
	ADD_BITS(VMOVDQU, VPAND, VPXOR, Y0, Y1, Y2, Y3)
	COUNT_BYTES(Y0)
	VPSADBW Y12, Y0, Y0
	VPADDQ  Y0, Y15, Y15
	ADDQ    $32, AX
	CMPQ    AX, $BLOCK_BYTES
	JLT     stride

	SUM_LANES
	MOVL AX, ret+32(FP)
	RET
