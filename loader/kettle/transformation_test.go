package kettle_test

import "testing"

func TestAllThatIsNotSupportedIsListed(t *testing.T) {
	refused(t, ktr(step("a", "SapInput", ""), step("b", "Dummy", "<novel><mode>fast</mode><off>N</off></novel>"), hops("a", "b")),
		"step a, test.ktr line 2: the step type SapInput is not supported", `step b, test.ktr line 3: Dummy: the setting novel/mode is "fast"`)
	refused(t, ktr(step("a", "Dummy", ""), step("b", "Dummy", ""), hops("a", "b", "a")), "form a loop")
}
