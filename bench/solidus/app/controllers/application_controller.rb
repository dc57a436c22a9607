# frozen_string_literal: true

# Solidus leaves signing in to its host. Here every visitor is the shop's administrator.
class ApplicationController < ActionController::Base
  helper_method :spree_current_user

  private

  def spree_current_user = @spree_current_user ||= Spree.user_class.find_by!(email: "admin@example.com")
end
