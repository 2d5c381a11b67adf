#include "textflag.h"

// Twelve independent registers hide the latency of each operation.
#define EACH_Z(op) op(0, Z0); op(64, Z1); op(128, Z2); op(192, Z3); op(256, Z4); op(320, Z5); \
	op(384, Z6); op(448, Z7); op(512, Z8); op(576, Z9); op(640, Z10); op(704, Z11)
#define HALF_Y(op, at) op(at+0, Y0); op(at+32, Y1); op(at+64, Y2); op(at+96, Y3); op(at+128, Y4); op(at+160, Y5); \
	op(at+192, Y6); op(at+224, Y7); op(at+256, Y8); op(at+288, Y9); op(at+320, Y10); op(at+352, Y11)
#define EACH_Y(op) HALF_Y(op, 0); HALF_Y(op, 384)

#define LOAD(at, r) VMOVUPD (at)(AX), r
#define STORE(at, r) VMOVUPD r, (at)(AX)
#define MULTIPLY_ADD(at, r) VFMADD231PD r, r, r

#define REPEAT(body) MOVQ buffer+0(FP), AX; MOVQ repeats+8(FP), CX; VZEROALL; \
again: body; DECQ CX; JNZ again; VZEROUPPER; RET

TEXT ·loads256(SB), NOSPLIT, $0-16
	REPEAT(EACH_Y(LOAD))

TEXT ·stores256(SB), NOSPLIT, $0-16
	REPEAT(EACH_Y(STORE))

TEXT ·multiplyAdds256(SB), NOSPLIT, $0-16
	REPEAT(EACH_Y(MULTIPLY_ADD))

TEXT ·loads512(SB), NOSPLIT, $0-16
	REPEAT(EACH_Z(LOAD))

TEXT ·stores512(SB), NOSPLIT, $0-16
	REPEAT(EACH_Z(STORE))

TEXT ·multiplyAdds512(SB), NOSPLIT, $0-16
	REPEAT(EACH_Z(MULTIPLY_ADD))
