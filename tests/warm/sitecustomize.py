import warm

warm.hand_over()
