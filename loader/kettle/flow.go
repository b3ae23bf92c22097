package kettle

func flowSteps() []stepType {
	return []stepType{
		{[]string{"Dummy"}, "Dummy (do nothing)", func(s *step) { s.emit("dummy", nil) }},
	}
}
