package fidelity

import "math"

// figure is one published number. A comparison A>B is score(A) − score(B).
type figure struct {
	study, scope, quantity, comparison string
	value, lo, hi                      float64
}

var none = math.NaN()

// published holds the figures of arXiv:2609.35813. They were taken from a
// summary of the paper; the two pooled intervals on the public data, and the
// 0.0238, come from a public reader's notes on it.
var published = []figure{
	{"public", "all", "episodes", "", 9600, none, none},
	{"public", "all", "episodes_kept", "", 9455, none, none},
	{"public", "all", "failed_votes", "", 5214, none, none},
	{"public", "all", "zero_states", "", 53, none, none},
	{"public", "all", "disagreeing_states", "", 120, none, none},
	{"public", "all", "test_questions", "", 18, none, none},
	{"public", "question", "log_loss_reduction", "global>graph", 0.1518, none, none},
	{"public", "question", "mae_reduction", "global>graph", 0.0315, 0.0188, 0.0465},
	{"public", "question", "w1_reduction", "global>graph", 0.0526, none, none},
	{"public", "joint", "log_loss_reduction", "global>graph", 0.1412, none, none},
	{"public", "joint", "mae_reduction", "global>graph", 0.0238, -0.0059, 0.0556},
	{"public", "joint with semantic columns", "mae_reduction", "global>graph", 0.0308, none, none},
	{"public", "question", "log_loss_reduction", "graph>normalised", 0.0057, none, none},
	{"public", "joint", "mae_reduction", "graph>normalised", -0.0253, none, none},
	{"public", "joint", "w1_reduction", "graph>normalised", -0.0537, none, none},
	{"public", "question", "log_loss_reduction", "graph>history", 0.0116, none, none},
	{"public", "joint", "log_loss_reduction", "graph>history", 0.0103, none, none},
	{"public", "16 cells", "cells_with_lower_log_loss", "global>graph", 16, none, none},
	{"public", "16 cells", "cells_with_lower_mae", "persistence>graph", 11, none, none},
	{"public", "16 cells", "balanced_accuracy_min", "graph", 0.717, none, none},
	{"public", "16 cells", "balanced_accuracy_max", "graph", 0.922, none, none},
	{"public", "Llama subjective joint", "log_loss", "free", 0.224, none, none},
	{"public", "Llama subjective joint", "log_loss", "global", 0.183, none, none},
	{"public", "Llama subjective joint", "log_loss", "graph", 0.145, none, none},
	{"public", "Llama subjective joint", "mae", "free", 0.171, none, none},
	{"public", "Llama subjective joint", "mae", "global", 0.421, none, none},
	{"public", "Llama subjective joint", "mae", "graph", 0.531, none, none},
	{"size", "Qwen", "log_loss_reduction", "global>graph", 0.0039, -0.0206, 0.0265},
	{"size", "Qwen", "mae_reduction", "global>graph", -0.0101, -0.0343, 0.0121},
	{"size", "Gemma", "log_loss_reduction", "global>graph", -0.0057, -0.0244, 0.0098},
	{"size", "Gemma", "mae_reduction", "global>graph", -0.0005, -0.0056, 0.0035},
	{"horizon", "Qwen global T=12", "log_loss_reduction", "short>long", 0.1142, 0.0747, 0.1632},
	{"horizon", "Qwen global T=12", "mae_reduction", "short>long", -0.0472, -0.0853, 0.0100},
	{"horizon", "Qwen short-frozen", "log_loss_reduction", "graph>history2", 0.0647, 0.0210, 0.1115},
	{"horizon", "Qwen short-frozen", "mae_reduction", "graph>history2", -0.0367, -0.0679, 0.0036},
	{"new questions", "Gemma source-frozen", "log_loss_reduction", "graph>history2", 0.0200, 0.0056, 0.0376},
	{"new questions", "Gemma source-frozen", "mae_reduction", "graph>history2", -0.0149, -0.0240, -0.0043},
	{"new questions", "Qwen source-frozen", "log_loss_reduction", "graph>history2", 0.0067, 0.0029, 0.0104},
	{"new questions", "Qwen source-frozen", "mae_reduction", "graph>history2", 0.0186, 0.0140, 0.0227},
	{"new questions", "Gemma source-frozen", "mae", "global", 0.5467, none, none},
	{"new questions", "Gemma topic-calibrated", "mae", "global", 0.2234, none, none},
	{"new questions", "Qwen source-frozen", "mae", "global", 0.2806, none, none},
	{"new questions", "Qwen topic-calibrated", "mae", "global", 0.2100, none, none},
	{"post hoc", "Qwen late window", "fair_mse", "history2", 0.3306, none, none},
	{"post hoc", "Qwen late window", "fair_mse", "history2 capped clock", 0.1885, none, none},
	{"prospective", "Qwen conditional", "fair_mse_relative_reduction", "graph>history2", 0.118, none, none},
	{"prospective", "Qwen conditional", "fair_crps_relative_reduction", "graph>history2", 0.073, none, none},
	{"prospective", "Qwen conditional", "fair_mse", "two-state", 0.01350, none, none},
	{"prospective", "Qwen conditional", "fair_crps", "two-state", 0.05784, none, none},
	{"prospective", "Qwen conditional", "fair_mse", "offset graph", 0.14431, none, none},
	{"prospective", "Qwen conditional", "fair_crps", "offset graph", 0.26070, none, none},
}
