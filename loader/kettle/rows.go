package kettle

func rowSteps() []stepType {
	return []stepType{
		{[]string{"SelectValues"}, "Select values", selectValues},
		{[]string{"FilterRows"}, "Filter rows", filterRows},
		{[]string{"Constant"}, "Add constants", computing(addConstants)},
		{[]string{"GetVariable"}, "Get variables", computing(getVariables)},
	}
}
