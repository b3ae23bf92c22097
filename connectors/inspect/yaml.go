package inspect

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/ladle-etl/ladle/loader"
)

// StepYAML spells a source as an item of `steps`, with the types and masks of its fields.
// A field in doubt is left untyped, under a comment that says why.
func StepYAML(source loader.StepDocument, fields []Field) string {
	options := SettingsNode(slices.DeleteFunc(slices.Clone(source.Settings), func(s loader.Setting) bool { return s.Name == "types" || s.Name == "masks" }))
	types, masks := &yaml.Node{Kind: yaml.MappingNode}, &yaml.Node{Kind: yaml.MappingNode}
	var doubts []string
	for _, field := range fields {
		if field.Doubt != nil {
			doubts = append(doubts, strings.Join(strings.Fields(loader.Show(field.Name)+": "+field.Doubt.Message+"."), " "), "  "+strings.Join(strings.Fields(field.Doubt.Hint), " "))
			continue
		}
		value := text(field.Type)
		if value.LineComment = "no value in the first rows"; field.Example != nil {
			value.LineComment = loader.Show(*field.Example)
		}
		if types.Content = append(types.Content, text(field.Name), value); field.Mask != "" {
			masks.Content = append(masks.Content, text(field.Name), text(field.Mask))
		}
	}
	for i, mapping := range []*yaml.Node{types, masks} {
		if len(mapping.Content) > 0 {
			options.Content = append(options.Content, text([]string{"types", "masks"}[i]), mapping)
		}
	}
	var written strings.Builder
	encoder := yaml.NewEncoder(&written)
	encoder.SetIndent(2)
	_ = encoder.Encode([]map[string]*yaml.Node{{source.Kind: options}}) // a tree of scalars always encodes
	for _, line := range doubts {
		written.WriteString("    # " + line + "\n")
	}
	return written.String()
}

// SettingsNode gives settings as the mapping of a step, in which each takes one line.
func SettingsNode(settings []loader.Setting) *yaml.Node {
	options := &yaml.Node{Kind: yaml.MappingNode}
	for _, setting := range settings {
		options.Content = append(options.Content, text(setting.Name), valueNode(setting.Value))
	}
	return options
}

func valueNode(value any) *yaml.Node {
	node := &yaml.Node{Kind: yaml.SequenceNode, Style: yaml.FlowStyle}
	switch value := value.(type) {
	case string:
		return text(value)
	case []string:
		for _, item := range value {
			node.Content = append(node.Content, text(item))
		}
	case [][]string:
		for _, row := range value {
			node.Content = append(node.Content, valueNode(row))
		}
	case loader.Pairs:
		node.Kind = yaml.MappingNode
		for _, pair := range value {
			node.Content = append(node.Content, text(pair.Key), text(pair.Value))
		}
	default:
		return &yaml.Node{Kind: yaml.ScalarNode, Value: "null"}
	}
	return node
}

// text is a scalar that Ladle reads back as it is: it takes numbers and booleans as written.
func text(value string) *yaml.Node {
	node := &yaml.Node{Kind: yaml.ScalarNode, Value: value}
	if tag := node.ShortTag(); tag == "!!null" || tag == "!!merge" {
		node.Style = yaml.DoubleQuotedStyle
	}
	return node
}
