# frozen_string_literal: true

module Rrtrace
  module Probes
    # Ruby miscounts its stack after a `return` that has both a `rescue` and an `ensure` around it, if values of an
    # unfinished expression lie there, and the code can crash. The probes would bring that `ensure`.
    module Returns
      # These hold no value on the stack while their parts run.
      PLAIN = %i[
        statements_node begin_node rescue_modifier_node parentheses_node if_node unless_node else_node and_node or_node
        while_node until_node case_node when_node case_match_node in_node local_variable_write_node
        instance_variable_write_node local_variable_or_write_node instance_variable_or_write_node
      ].freeze

      # These are compiled apart from the method.
      APART = %i[block_node lambda_node def_node rescue_node].freeze

      class << self
        def miscompiled?(definition)
          pending = [[definition.body, false, false]] #: Array[untyped]
          until pending.empty?
            node, rescued, holding = pending.pop
            next if node.nil? || APART.include?(node.type)
            return true if node.type == :return_node && rescued && holding
            guarded = guarded_part(node)
            node.compact_child_nodes.each { |child| pending << [child, rescued || child.equal?(guarded), holding || holds?(node, child)] }
          end
          false
        end

        private

        def guarded_part(node)
          case node.type
          when :begin_node then node.statements if node.rescue_clause
          when :rescue_modifier_node then node.expression
          end
        end

        # A `case` keeps its subject while it tries the conditions.
        def holds?(node, child) = !PLAIN.include?(node.type) || (%i[when_node in_node].include?(node.type) && !child.equal?(node.statements))
      end
    end
  end
end
